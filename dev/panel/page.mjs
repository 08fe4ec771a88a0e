// The panel's built page as a file for a plain browser, with the policy and the styles that it has in VS Code.
// test/editor/panel.test.ts checks that the policy and the colours are the real ones.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export const POLICY =
  "default-src 'none'; script-src 'nonce-page'; style-src 'self'; font-src 'self'; img-src data:; " +
  "form-action 'none'; base-uri 'none'";

export const COLOURS = JSON.parse(readFileSync(join(import.meta.dirname, 'dark-modern.json'), 'utf8'));

/** The theme, and those of VS Code's default rules for a webview that the panel builds on. */
const VSCODE_STYLES = `
  :root {
    ${Object.entries(COLOURS)
      .map(([name, colour]) => `${name}: ${colour};`)
      .join('\n')}
    --vscode-font-family: system-ui, sans-serif;
    --vscode-font-size: 13px;
    --vscode-editor-font-family: monospace;
  }
  @layer vscode-default {
    body { font-family: var(--vscode-font-family); font-size: var(--vscode-font-size); }
    img { max-width: 100%; max-height: 100%; }
    a, a code { color: var(--vscode-textLink-foreground); }
    code { color: var(--vscode-textPreformat-foreground); background: var(--vscode-textPreformat-background); }
    kbd { color: var(--vscode-keybindingLabel-foreground); background: var(--vscode-keybindingLabel-background); }
  }`;

/** Writes the page into `folder`, and gives its address. Whoever opens it must provide `acquireVsCodeApi`. */
export function writePanelPage(dist, folder, { reduceMotion = false } = {}) {
  const asset = (name) => pathToFileURL(join(dist, 'webview', name));
  const path = join(folder, 'panel.html');
  writeFileSync(join(folder, 'vscode.css'), VSCODE_STYLES);
  writeFileSync(
    path,
    `<!doctype html>
    <html lang="en">
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <title>Claude session</title>
      <link rel="stylesheet" href="vscode.css">
      <link rel="stylesheet" href="${asset('main.css')}">
      <body class="vscode-dark ${reduceMotion ? 'vscode-reduce-motion' : ''}"><script nonce="page" src="${asset('main.js')}"></script></body>
    </html>`,
  );
  return pathToFileURL(path).href;
}
