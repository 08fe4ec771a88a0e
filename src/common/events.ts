import type { SessionEvent } from '../protocol/sessions';

export function formatEvents(events: SessionEvent[]): string {
  return events.map(({ at, text }) => `${new Date(at).toISOString()}  ${text.replaceAll('\n', '\n  ')}\n`).join('');
}
