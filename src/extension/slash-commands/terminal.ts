import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import { sessionWhen } from '../../client/waiting';
import { hasCode, messageOf } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { PasteInTerminal } from '../../protocol/terminal';
import { pollFor } from '../../system/timing';
import { showError } from '../workbench/messages';

/** `claude` reports that it is idle a moment before it draws its message box. */
const DRAWN_WITHIN_MS = 10_000;
const TRY_EVERY_MS = 200;

/** Moves the session to a terminal, and leaves the command in its message box for the user to send. */
export async function takeToTerminal(client: Client, id: string, command: string): Promise<boolean> {
  await vscode.commands.executeCommand('belay.continueInTerminal', id);
  const isThere = ({ kind, live }: SessionView): boolean => kind === 'terminal' && live;
  // A starting `claude` may have a question for the user first.
  if (!isThere(await sessionWhen(client, id, (now) => !isThere(now) || now.status === 'idle'))) return false;
  await paste(client, id, command).catch((error: unknown) =>
    showError(`The command was not typed in. ${messageOf(error)}`, id, {
      'Copy Command': () => vscode.env.clipboard.writeText(command),
    }),
  );
  return true;
}

/** Only a refusal is tried again, since after any other failure the text may have arrived. */
async function paste(client: Client, id: string, text: string): Promise<void> {
  let refusal: unknown;
  const pasted = await pollFor(DRAWN_WITHIN_MS, TRY_EVERY_MS, async () => {
    try {
      await client.call(PasteInTerminal, { id, text });
      return true;
    } catch (error) {
      if (!hasCode(error, 'refused')) throw error;
      refusal = error;
      return false;
    }
  });
  if (!pasted) throw refusal;
}
