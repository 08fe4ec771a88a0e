import { onTestFinished, vi } from 'vitest';
import { session } from '../extension/sessions';

/**
 * Loads the state of a new page, with fake timers and a window that answers only when the test says so.
 * `saved` is what VS Code kept of the tab's previous page. A page in the side bar has a `key`.
 */
export async function openPage({ saved = undefined, key = undefined, ...fields } = {}) {
  const listeners = [];
  const fire = (type, event) => listeners.forEach((one) => one.type === type && one.listener(event));
  const calls = [];
  const tab = { saved };
  vi.resetModules();
  vi.stubGlobal('window', { addEventListener: (type, listener) => listeners.push({ type, listener }) });
  vi.stubGlobal('document', { documentElement: { dataset: { key } } });
  vi.stubGlobal('acquireVsCodeApi', () => ({
    postMessage: (call) => calls.push(call),
    getState: () => tab.saved,
    setState: (state) => (tab.saved = state),
  }));
  const state = {
    ...(await import('../../../src/webview/state/chip')),
    ...(await import('../../../src/webview/state/connection')),
    ...(await import('../../../src/webview/state/conversation')),
    ...(await import('../../../src/webview/state/session')),
    ...(await import('../../../src/webview/state/unsent')),
    ...(await import('../../../src/webview/composer/offers')),
    ...(await import('../../../src/webview/slash-commands/run')),
  };
  state.facts.patch({ link: 'connected', session: session(fields) });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());

  const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
  const reply = async ({ method }, event) => {
    await pass();
    const index = calls.findIndex((call) => call.method === method);
    if (index === -1) throw new Error(`The page is not waiting for ${method}.`);
    const [{ call, params }] = calls.splice(index, 1);
    fire('message', { data: { ...event, call } });
    await pass();
    return params;
  };
  return {
    ...state,
    tab,
    fire,
    pass,
    /** The parameters of each call of that request that has no answer yet. */
    waiting: ({ method }) => calls.filter((call) => call.method === method).map(({ params }) => params),
    /** These two settle the oldest such call, and give its parameters. */
    answer: (request, result = null) => reply(request, { type: 'result', result }),
    refuse: (request, message, code = 'refused') => reply(request, { type: 'failure', message, code }),
  };
}
