import type { VNode } from 'preact';

/** What the last slash command has to show, above the message box. */
export function CommandAnswer(): VNode | null {
  return null;
}
