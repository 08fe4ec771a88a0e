// Replaces a name that only quotes a session's first message with a title by the model.
import { oneLine } from '../../common/text';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import { findTranscript } from '../claude/transcript';
import { readTitles } from '../history/ends';
import type { Job } from '../policies/scheduler';
import type { SessionRecord } from '../store/record';
import type { Session } from './session';

/** A first message such as "hi" gives no title, and a gateway may never give one. Each try is a request to the model. */
const MAX_TRIES = 2;
const TITLE_MS = 60_000;
const LOOK_EVERY_MS = 2_000;
const MAX_LOOKS = 10;

export function titleJob(): Job<Session> {
  return { dueAt: ({ record, activity }) => (activity ? titleTime(record) : undefined), run: giveTitle };
}

/** After a turn in which the model answered, unless the user has named the session. */
function titleTime({ name, untitled, lastTurn, savedId }: SessionRecord): number | undefined {
  if (!untitled || untitled.name !== name || untitled.tries >= MAX_TRIES) return undefined;
  return savedId && lastTurn?.outcome === 'done' && lastTurn.at > (untitled.triedAfter ?? 0) ? 0 : undefined;
}

async function giveTitle(session: Session): Promise<void> {
  void session.update(({ untitled, lastTurn }) => ({
    untitled: untitled && { ...untitled, tries: untitled.tries + 1, triedAfter: lastTurn?.at },
  }));
  // Without one the session keeps the name that it has.
  const title = oneLine((await titleOf(session).catch(() => undefined)) ?? '', MAX_NAME_LENGTH);
  if (!title) return;
  // The user may have named it meanwhile.
  await session.update(({ name, untitled }) =>
    name === untitled?.name ? { name: title, titled: title, untitled: undefined } : {},
  );
}

/** A terminal's `claude` makes a title by itself. One that reads stream-json has to be asked. */
async function titleOf({ record, watcher, activity, services }: Session): Promise<string | null | undefined> {
  if (watcher?.agent) {
    const request = { subtype: 'generate_session_title', description: activity?.opening ?? '', persist: true } as const;
    return (await watcher.agent.ask(request, TITLE_MS)).title;
  }
  const transcript = findTranscript(record.configDir, record.cwd, record.savedId ?? '');
  // A short turn can end before the title is made.
  for (let looks = 0; transcript && looks < MAX_LOOKS; looks++) {
    const { generated } = await readTitles(transcript);
    if (generated) return generated;
    await new Promise<void>((resolve) => services.clock.after(LOOK_EVERY_MS, resolve));
  }
  return undefined;
}
