import { GetCatalog } from '../../protocol/direct';
import { messageOf } from '../../protocol/errors';
import type { Draft } from '../../protocol/panel';
import { call } from '../host';
import { failure } from '../state/session';
import { shellCommandIn } from '../state/shell';
import { addUnsent, draft as box, send } from '../state/unsent';
import { answer, lastCommand } from './state';
import { panelCommand } from './table';

/** Settles when the commands in progress are over, and says whether the last of them worked. */
let inProgress: Promise<boolean> | undefined;

/**
 * Takes a draft that is one of Belay's own slash commands. False for one that goes to `claude` now. A message that
 * follows such a command waits for it, or it could overtake `/plan` and be carried out in the wrong mode.
 */
export function runSlashCommand(draft: Draft): boolean {
  const { name, argument } = parseCommand(draft.text);
  const command = panelCommand(name);
  const isOwn = command !== undefined && !(command.onlyAlone && argument);
  lastCommand.set(isOwn ? draft.text : '');
  answer.set(null);
  if (!isOwn && !inProgress) return false;

  box.patch({ text: '', images: [] });
  const mine = (inProgress ?? Promise.resolve(true))
    .then(async (mayGoOn) => {
      if (!mayGoOn) giveBack(draft);
      else if (isOwn) await carryOut(draft);
      else void send({ ...draft, command: shellCommandIn(draft) });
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
  return true;
}

/** The name is empty for text that is no command. */
export function parseCommand(text: string): { name: string; argument: string } {
  const [, name = '', argument = ''] = /^\/(\S+)(.*)$/s.exec(text) ?? [];
  return { name, argument: argument.trim() };
}

async function carryOut(draft: Draft): Promise<void> {
  const { name, argument } = parseCommand(draft.text);
  // `/resume` and `/login` must also work when `claude` cannot start.
  const catalog = await call(GetCatalog, {}).catch(() => undefined);
  const command = panelCommand(name, catalog?.commands);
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
