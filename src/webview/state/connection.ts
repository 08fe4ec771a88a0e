// When the extension host restarts, VS Code leaves the page open but cut off, and does not tell it. So the page pings.
import { Ping } from '../../protocol/panel';
import { call } from '../host';
import { Store } from './store';

/** Silence is counted in ticks, so that a laptop's sleep is only one of them. */
const TICK_MS = 2_000;
/** Longer than a poll of the conversation, so a page that is following one never needs to ping. */
const PING_AT_TICK = 4;
const LOST_AT_TICK = 6;

/** The window has stopped answering. Calls go on waiting, since it may only be busy or out of reach. */
export const disconnected = new Store(false);

export function watchConnection(): void {
  let ticks = 0;
  window.addEventListener('message', () => {
    ticks = 0;
    disconnected.set(false);
  });
  setInterval(() => {
    if (++ticks === PING_AT_TICK) void call(Ping, {});
    if (ticks === LOST_AT_TICK) disconnected.set(true);
  }, TICK_MS);
}
