// The page's only link to the outside: the window that shows it.
import { Emitter } from '../common/emitter';
import { BelayError } from '../protocol/errors';
import type { PageCall, PageEvent, PageState } from '../protocol/panel';
import type { Request } from '../protocol/request';

declare function acquireVsCodeApi(): {
  postMessage(message: PageCall): void;
  getState(): PageState | undefined;
  setState(state: PageState): void;
};

const vscode = acquireVsCodeApi();
const { key } = document.documentElement.dataset;
export const hostEvents = new Emitter<PageEvent>();

/** What this page saved before it was reloaded. In the side bar, VS Code also hands over what another page saved. */
export function savedState(): PageState | undefined {
  const state = vscode.getState();
  return state?.key === key ? state : undefined;
}

export function saveState(state: PageState): void {
  vscode.setState({ ...state, key });
}

const pending = new Map<string, { resolve(result: unknown): void; reject(error: Error): void }>();

export function call<Params extends { id: string }, Result>(
  { method }: Request<Params, Result>,
  params: Omit<Params, 'id'>,
): Promise<Result> {
  // Random, so that a late answer to a call from before the page reloaded matches nothing.
  const id = crypto.randomUUID();
  vscode.postMessage({ call: id, method, params, key });
  return new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
}

window.addEventListener('message', ({ data: event }: MessageEvent<PageEvent>) => {
  if (event.type !== 'result' && event.type !== 'failure') return hostEvents.fire(event);
  if (event.type === 'result') pending.get(event.call)?.resolve(event.result);
  else pending.get(event.call)?.reject(new BelayError(event.message, event.code));
  pending.delete(event.call);
});
