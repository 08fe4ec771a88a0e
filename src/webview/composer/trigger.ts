import type { ClaudeCommand } from '../../protocol/slash-commands';

/** The word before the caret, when it asks to be completed. */
export interface Trigger {
  sign: '@' | '/';
  query: string;
  start: number;
  end: number;
}

export interface Completion {
  label: string;
  detail: string;
  /** Replaces the trigger. */
  text: string;
}

/** A command only counts at the start of a message, and `@` only at the start of a word. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const before = text.slice(0, caret);
  const start = Math.max(...[' ', '\n', '\t'].map((space) => before.lastIndexOf(space))) + 1;
  const sign = before.charAt(start);
  if (sign !== '@' && (sign !== '/' || start > 0)) return undefined;
  return { sign, query: before.slice(start + 1), start, end: caret };
}

/** The commands with a name or alias that holds the query, the closest first. Each shows under its closest name. */
export function commandCompletions(commands: ClaudeCommand[], query: string): Completion[] {
  const wanted = query.toLowerCase();
  const rank = (name: string): number => (name.toLowerCase() === wanted ? -1 : name.toLowerCase().indexOf(wanted));
  return worthListing(commands)
    .flatMap((command) => {
      const names = [command.name, ...(command.aliases ?? [])].filter((name) => name.toLowerCase().includes(wanted));
      const [name] = names.sort((a, b) => rank(a) - rank(b));
      return name === undefined ? [] : { ...command, name, isAlias: name !== command.name };
    })
    .sort((a, b) => rank(a.name) - rank(b.name) || Number(a.isAlias) - Number(b.isAlias))
    .map(({ name, argumentHint, description }) => ({
      label: `/${name}`,
      detail: [description, argumentHint].filter(Boolean).join(' · '),
      text: `/${name} `,
    }));
}

/** `claude` also lists internal commands, and some that only say that they have been removed. */
export function worthListing(commands: ClaudeCommand[]): ClaudeCommand[] {
  return commands.filter(
    ({ name, builtin, description }) => !name.startsWith('_') && !(builtin && description.startsWith('(removed)')),
  );
}

/** A folder gets no space after it, so that completing goes on inside it. */
export function fileCompletion(path: string): Completion {
  const [, folder = '', name = path] = /^(.*[\\/])(.+)$/.exec(path) ?? [];
  const text = /\s/.test(path) ? `@"${path}" ` : `@${path}${/[\\/]$/.test(path) ? '' : ' '}`;
  return { label: name, detail: folder, text };
}
