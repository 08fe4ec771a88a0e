import type { FileLocation } from '../../protocol/panel';

const POSITION = String.raw`(?::|#L)(?<line>[1-9]\d{0,8})(?::(?<column>[1-9]\d{0,8})|-L?\d+)?`;
const NAME = String.raw`[\p{L}\p{N}_.@+~$\\/-]`;
/** Web frameworks name files and folders `[id]`, `[[...rest]]` and `(group)`. */
const ROUTE = String.raw`\[{1,2}[\w.=-]{1,50}\]{1,2}(?=[\\/.])|\([\w.-]{1,50}\)(?=[\\/])`;
const STEM = String.raw`(?:${NAME}|${ROUTE}){1,300}`;
const DRIVE = String.raw`[A-Za-z]:[\\/]`;
const EXTENSION = String.raw`\.[A-Za-z]\w{0,9}`;
/** Files that have no extension. Any other word before a number is more likely `localhost:3000` or `node:20`. */
const BARE = String.raw`(?:${STEM}[\\/])?(?:\.[A-Za-z][\w-]{1,30}|[A-Z][a-z]{1,20}file|LICENSE|README)`;
const PATH = String.raw`(?:${DRIVE})?(?:${STEM}${EXTENSION}|${BARE})`;
/** Only backticks tell where a path with a space begins. A space before a slash or a dash is a command's. */
const SPACED_PATH = String.raw`(?:${DRIVE}|~?/)(?:${NAME}|${ROUTE}| (?![-/.~ ])){1,300}${EXTENSION}(?=:|#L)`;
const HOST = /^[\w-]+(\.[\w-]+)*\.(com|org|net|io|dev|ai|edu|gov|local|internal)$/;

const IN_PROSE = new RegExp(`(?<!${NAME}|:)(?<path>${PATH})${POSITION}`, 'gu');
const WHOLE_CODE = new RegExp(`^(?<path>${PATH}|${SPACED_PATH})(?:${POSITION})?$`, 'u');
const LINK_TARGET = new RegExp(`^(?<path>(?:[A-Za-z]:[\\\\/])?[^:#?]+)(?:${POSITION})?$`, 'u');

/** The only addresses that are opened. */
export function isWebAddress(href: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(href);
}

/** Cuts prose around each `path:line` in it. */
export function splitAtLocations(text: string): { text: string; location?: FileLocation }[] {
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(IN_PROSE)) {
    pieces.push({ text: text.slice(end, match.index) }, { text: match[0], location: locationOf(match) });
    end = match.index + match[0].length;
  }
  return [...pieces, { text: text.slice(end) }];
}

/** Inline code names a file if it has a line or a folder: `user.name` alone is more likely a property. */
export function locationInCode(code: string): FileLocation | undefined {
  const location = locationOf(WHOLE_CODE.exec(code));
  return location?.line !== undefined || /[\\/]/.test(code) ? location : undefined;
}

export function locationInLink(target: string): FileLocation | undefined {
  return locationOf(LINK_TARGET.exec(target));
}

function locationOf(match: RegExpExecArray | null): FileLocation | undefined {
  const { path, line, column } = match?.groups ?? {};
  // Two slashes begin another machine's path, which Windows would contact.
  if (path === undefined || /^[\\/]{2}/.test(path) || HOST.test(path)) return undefined;
  return { path, line: line ? Number(line) : undefined, column: column ? Number(column) : undefined };
}
