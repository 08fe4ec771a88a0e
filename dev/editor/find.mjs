// Finds an editor, and a browser for it, for `npm start` and the editor tests.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import { cachedCodeServer, downloadDesktop, installCodeServer } from './install.mjs';

/** An editor is `{ kind, cli }`, where `cli` starts its command line. A `desktop` also has Electron's `executable`. */
export async function findEditor({ canShowDesktop }) {
  const named = process.env.BELAY_EDITOR;
  if (named) return namedEditor(named);
  const installed = installedEditors().find(({ kind }) => kind === 'code-server' || canShowDesktop);
  if (installed) return installed;

  const micromamba = which.sync('micromamba', { nothrow: true });
  const sources = {
    'code-server from conda-forge': async () => {
      if (!micromamba && !cachedCodeServer()) throw new Error('micromamba is not on PATH');
      return codeServerAt(cachedCodeServer() ?? (await installCodeServer(micromamba)));
    },
    'Desktop VS Code': async () => {
      if (!canShowDesktop) throw new Error('there is no display to show it on (for the tests, Xvfb will do)');
      return { kind: 'desktop', ...(await downloadDesktop()) };
    },
  };
  const reasons = [];
  for (const [source, get] of Object.entries(sources)) {
    try {
      return await get();
    } catch (error) {
      reasons.push(`  ${source}: ${error.message}`);
    }
  }
  const advice = 'Install VS Code, code-server or micromamba, or name an editor in BELAY_EDITOR.';
  throw new Error(['No usable editor is installed, and none could be fetched.', ...reasons, advice].join('\n'));
}

export const hasDisplay = () => process.platform !== 'linux' || Boolean(process.env.DISPLAY);
/** What a desktop editor needs of the user's environment to reach the display. */
export const displayVariables = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => name === 'DISPLAY' || name === 'XAUTHORITY'));
export const findXvfb = () => which.sync('Xvfb', { nothrow: true });
export const findTestEditor = () => findEditor({ canShowDesktop: hasDisplay() || Boolean(findXvfb()) });

export const NO_CHROMIUM =
  'The tests drive the panel and code-server through a browser. Install Chromium or Google Chrome, or name one in BELAY_CHROMIUM.';

export function findChromium() {
  const named = process.env.BELAY_CHROMIUM;
  if (named) return requireProgram('BELAY_CHROMIUM', named);
  return programs([
    // The same engine without the browser around it, and much cheaper to start.
    'chromium-headless-shell',
    'chromium',
    'chromium-browser',
    'google-chrome',
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:/Program Files/Google/Chrome/Application/chrome.exe',
  ])[0];
}

function namedEditor(name) {
  const editor = editorAt(requireProgram('BELAY_EDITOR', name));
  if (editor) return editor;
  throw new Error(
    `BELAY_EDITOR is ${name}, which is neither code-server nor the \`code\` command of a desktop editor.`,
  );
}

function installedEditors() {
  const commands = programs([
    'code-server',
    'code',
    '/snap/code/current/usr/share/code/bin/code',
    '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code',
  ]);
  return commands.map(editorAt).filter(Boolean);
}

function editorAt(command) {
  // In the terminal of a remote window, `code` and `code-server` only talk to that window.
  if (basename(dirname(command)) === 'remote-cli') return undefined;
  return basename(command).startsWith('code-server') ? codeServerAt(command) : desktopAt(realpathSync(command));
}

function codeServerAt(command) {
  // conda-forge's wrapper splits arguments at spaces and takes any `node` on PATH, so call what it means to call.
  const unwrapped = ['../node', '../../share/code-server/out/node/entry.js'].map((path) => join(command, path));
  return { kind: 'code-server', cli: unwrapped.every(existsSync) ? unwrapped : [command] };
}

/** The `code` command hands over to Electron and exits, so it is Electron that must be started. */
function desktopAt(command) {
  const macOS = join(command, '../../../../MacOS');
  const candidates = existsSync(macOS)
    ? readdirSync(macOS).map((name) => join(macOS, name))
    : [basename(command), 'Code.exe'].map((name) => join(command, '../..', name));
  const [executable] = programs(candidates);
  return executable && { kind: 'desktop', cli: [command], executable };
}

function requireProgram(variable, name) {
  const [program] = programs([name]);
  if (!program) throw new Error(`${variable} is ${name}, but there is no such program. Correct it or unset it.`);
  return program;
}

const programs = (names) => names.map((name) => which.sync(name, { nothrow: true })).filter(Boolean);
