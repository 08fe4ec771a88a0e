// Attaches the files that a message mentions with `@`, where `claude` would not. It attaches none to a message that it
// reads in the middle of a turn, and it cuts a name short at a `#` and after its last ASCII letter or digit.
import { isContextBlock } from '../../common/editor-context';
import { MIB } from '../../protocol/limits';
import type { ControlRequest, ControlResponses } from './control';

/** With the limit on each file, this bounds what one message adds to the context and the journal. */
const MAX_MENTIONS = 10;
const MAX_FILE_BYTES = MIB / 4;
const OPENING = '<system-reminder>\nThe user mentioned the file ';
const CLOSING = '</system-reminder>';

/** `claude` reads the file under the rules of its Read tool, and refuses one that they deny or would ask about. */
type Read = (request: ControlRequest<'read_file'>) => Promise<ControlResponses['read_file']>;

/** One way to understand a mention. */
interface Reading {
  path: string;
  lines?: [first: number, last: number];
  /** Whether `claude` understands it so too. */
  byClaude: boolean;
}

/** A block of text for each mentioned text file that `claude` will not, or may not, attach itself. */
export async function attachmentsFor(text: string, mayBeQueued: boolean, read: Read): Promise<string[]> {
  // `claude` runs a command only between turns.
  if (text.trimStart().startsWith('/')) return [];
  const mentions = mentionsIn(text).filter(([whole]) => mayBeQueued || !whole?.byClaude);
  const attached = await Promise.all(
    mentions.slice(0, MAX_MENTIONS).map(async (readings) => {
      const files = await Promise.all(
        // What is no file, such as someone's handle, stays plain words.
        readings.map(({ path }) =>
          read({ subtype: 'read_file', path, max_bytes: MAX_FILE_BYTES }).catch(() => undefined),
        ),
      );
      const index = files.findIndex(Boolean);
      const [reading, file] = [readings[index], files[index]];
      return reading && file && isText(file) && (mayBeQueued || !reading.byClaude) ? attachmentOf(reading, file) : [];
    }),
  );
  return [...new Set(attached.flat())];
}

/** Whether Belay put this block beside the user's words: a mentioned file, or what they had in the editor. */
export function isAttachment(text: string): boolean {
  return (text.startsWith(OPENING) && text.endsWith(CLOSING)) || isContextBlock(text);
}

/** The readings of each mention, the longest name first. */
function mentionsIn(text: string): Reading[][] {
  const mentions = new Map(
    Array.from(text.matchAll(/(?<!\S)@(?:"([^"\n]{1,1024})"|(\S{1,1024}))/g), ([all, quoted, bare = '']) => [
      all,
      { quoted, bare },
    ]),
  );
  return [...mentions.values()].map(({ quoted, bare }) => {
    const [claudesPath] = (quoted ?? bare.replace(/\W+$/, '')).split('#');
    const name = quoted ?? bare.replace(/\p{P}+$/u, '');
    const [, file = name, first, last = first] = /^(.+)#(?:L(\d+)(?:-L?(\d+))?|[^#]*)$/.exec(name) ?? [];
    return [...new Set([quoted ?? bare, name, file])].filter(Boolean).map((path) => ({
      path,
      lines: path === file && first ? [Number(first), Number(last)] : undefined,
      byClaude: path === claudesPath,
    }));
  });
}

/** A file that is cut short may be cut inside its last character. */
function isText({ contents, lossy, truncated }: ControlResponses['read_file']): boolean {
  return !contents.includes('\0') && (!lossy || (!!truncated && !contents.slice(0, -1).includes('\ufffd')));
}

function attachmentOf({ lines }: Reading, { absPath, contents, truncated }: ControlResponses['read_file']): string {
  const shown = lines
    ? contents
        .split('\n')
        .slice(Math.max(lines[0] - 1, 0), lines[1])
        .join('\n')
    : contents;
  const part = lines ? `lines ${lines[0]} to ${lines[1]}` : 'its contents';
  const cut = truncated ? ' The file is too long to attach whole: use the Read tool for what is missing.' : '';
  // The file must not end the block, or its rest would pass for the user's words.
  const body = `${JSON.stringify(absPath)}. Here are ${part}.${cut}\n\n${shown}`.replaceAll(
    CLOSING,
    '<\\/system-reminder>',
  );
  return `${OPENING}${body}\n${CLOSING}`;
}
