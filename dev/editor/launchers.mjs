// The two ways to put an editor under Playwright. Each gives `{ page, openWindow(folder), quit() }`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { _electron as electron, chromium } from 'playwright-core';
import { startCodeServer } from './code-server.mjs';
import { displayVariables, findChromium, findXvfb, hasDisplay, NO_CHROMIUM } from './find.mjs';

const VIEWPORT = { width: 1280, height: 800 };
/** The browser keeps its caches and a window's state by origin, so it reaches every code-server under this one. */
const HOST = 'localhost:8437';
export const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  // A streamed script is parsed again even when its compiled code is cached, and the workbench has 16 MB.
  // This list replaces Playwright's, so it repeats the last two from there.
  '--disable-features=BackgroundResourceFetch,ScriptStreaming,PaintHolding,ThirdPartyStoragePartitioning',
  // A window does not live long enough to repay the optimising compilers.
  '--js-flags=--no-opt --no-maglev',
];
const DESKTOP_FLAGS = ['--skip-welcome', '--skip-release-notes', '--use-inmemory-secretstorage', '--no-sandbox'];

export function createLauncher(profile) {
  return profile.editor.kind === 'desktop' ? desktopLauncher(profile) : browserLauncher(profile);
}

function browserLauncher(profile) {
  return async (folder) => {
    const executablePath = findChromium();
    if (!executablePath) throw new Error(NO_CHROMIUM);
    const server = await startCodeServer(profile);
    const browser = await chromium.launchPersistentContext(join(profile.folder, 'browser'), {
      executablePath,
      args: [...CHROMIUM_FLAGS, `--host-resolver-rules=MAP ${HOST} 127.0.0.1:${server.port}, MAP * ~NOTFOUND`],
      env: profile.env,
      viewport: VIEWPORT,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const openWindow = async (path) => {
      const page = await browser.newPage();
      await page.goto(`http://${HOST}/${new URL(server.urlOf(path)).search}`, { waitUntil: 'commit' });
      return page;
    };
    return {
      page: await openWindow(folder),
      openWindow,
      async quit() {
        // Leaving the page is what makes the workbench save its state.
        await Promise.all(browser.pages().map((page) => page.goto('about:blank')));
        await browser.close();
        await server.stop();
      },
    };
  };
}

function desktopLauncher(profile) {
  const { executable } = profile.editor;
  const args = [...profile.args, ...DESKTOP_FLAGS, '--new-window'];
  return async (folder) => {
    const display = await openDisplay(profile);
    const env = { ...profile.env, ...display.env };
    const app = await electron.launch({ executablePath: executable, args: folder ? [...args, folder] : args, env });
    return {
      page: await app.firstWindow(),
      async openWindow(path) {
        // The desktop shows a folder in one window only; a workspace that holds the folder gets another.
        const workspace = join(profile.folder, `window-${app.windows().length}.code-workspace`);
        writeFileSync(workspace, JSON.stringify({ folders: path ? [{ path }] : [] }));
        // A second instance hands its arguments to the first, and exits.
        await promisify(execFile)(executable, [...args, workspace], { env });
      },
      async quit() {
        await app.close();
        display.close();
      },
    };
  };
}

async function openDisplay(profile) {
  if (hasDisplay()) return { env: displayVariables(), close() {} };
  if (!findXvfb()) throw new Error('Desktop VS Code needs a display. Install Xvfb, or set DISPLAY.');
  const args = ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', `${VIEWPORT.width}x${VIEWPORT.height}x24`];
  const xvfb = spawn(findXvfb(), args, { env: profile.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [number] = await once(createInterface(xvfb.stdout), 'line');
  return { env: { DISPLAY: `:${number}` }, close: () => xvfb.kill() };
}
