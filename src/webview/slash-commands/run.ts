import { messageOf } from '../../protocol/errors';
import type { Draft } from '../../protocol/panel';
import { failure } from '../state/session';
import { shellCommandIn } from '../state/shell';
import { addUnsent, draft as box, draftWithContext, send, type Written } from '../state/unsent';
import { fetchListed, listedBeforeStop } from './listed';
import { answer, lastCommand } from './state';
import { panelCommand, type PanelCommand } from './table';

/** Settles when the commands in progress are over, and says whether the last of them worked. */
let inProgress: Promise<boolean> | undefined;

/** The box is emptied last, so that no saved state is without the message. */
export function submitDraft(): void {
  submit(draftWithContext());
  box.set({ text: '', images: [] });
}

/**
 * Carries out one of Belay's own slash commands, runs a `!command`, or sends a message. What follows a slash command
 * waits for it, or it could overtake `/plan` and be carried out in the wrong mode.
 */
export function submit(draft: Written): void {
  const isOwn = commandInTable(draft.text) !== undefined;
  const sendOn = (): void => void send({ ...draft, command: shellCommandIn(draft) });
  lastCommand.set(isOwn ? draft.text : '');
  answer.set(null);
  if (!isOwn && !inProgress) return sendOn();

  const mine = (inProgress ?? Promise.resolve(true))
    .then(async (mayGoOn) => {
      if (!mayGoOn) giveBack(draft);
      else if (isOwn) await carryOut(draft);
      else sendOn();
      return mayGoOn;
    })
    .catch((error: unknown) => {
      failure.set(messageOf(error));
      giveBack(draft);
      return false;
    })
    .finally(() => {
      if (inProgress === mine) inProgress = undefined;
    });
  inProgress = mine;
}

/** Whether `submit` would send it to `claude` as a message. */
export async function isMessage(draft: Draft): Promise<boolean> {
  return shellCommandIn(draft) === undefined && !(await commandIn(draft.text));
}

/** The name is empty for text that is no command. */
export function parseCommand(text: string): { name: string; argument: string } {
  const [, name = '', argument = ''] = /^\/(\S+)(.*)$/s.exec(text) ?? [];
  return { name, argument: argument.trim() };
}

/** Before it is known whether the user has a command of that name. */
function commandInTable(text: string): PanelCommand | undefined {
  const { name, argument } = parseCommand(text);
  const command = panelCommand(name);
  return command?.onlyAlone && argument ? undefined : command;
}

async function commandIn(text: string): Promise<PanelCommand | undefined> {
  const command = commandInTable(text);
  if (!command) return undefined;
  const known = command.needsClaude ? undefined : listedBeforeStop();
  // `/resume` and `/login` must also work when `claude` cannot start.
  return panelCommand(parseCommand(text).name, known ?? (await fetchListed().catch(() => [])));
}

async function carryOut(draft: Written): Promise<void> {
  const { name, argument } = parseCommand(draft.text);
  const command = await commandIn(draft.text);
  if (!command) return void send(draft);

  if (command.run && (command.argumentHint || !argument)) {
    const message = await command.run(argument);
    if (message && typeof message === 'string') void send({ ...draft, text: message });
    else giveBack({ text: '', images: draft.images });
    return;
  }
  const why = command.run ? `In the panel, /${name} takes no argument.` : undefined;
  answer.set({ is: 'terminal', command: draft.text.trim(), why });
  // It may be a sentence that only begins like a command, such as "/app is the wrong folder".
  giveBack({ text: argument && draft.text, images: draft.images });
}

function giveBack(draft: Draft): void {
  if (draft.text || draft.images.length > 0) addUnsent({ draft, outbox: [] });
}
