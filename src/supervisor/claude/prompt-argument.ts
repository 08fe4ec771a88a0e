// Finds the prompt among the arguments for `claude`.
import { askClaude } from './ask';
import type { Program } from './locate';

/** A line of `--help`, such as `  -d, --debug [filter]` or `  --add-dir <directories...>`. */
const HELP_LINE = /^ {2}(-[\w-]+(?:, -[\w-]+)*)( [<[]\S+)?/gm;

/** Whether a word is the prompt or a flag's value depends on that flag, and each version has new ones. */
export async function findPrompt(program: Program, args: readonly string[]): Promise<string | undefined> {
  if (args.every(isFlag)) return undefined;
  return promptIn(args, args.some(isFlag) ? await askClaude(program, '--help') : '');
}

export function promptIn(args: readonly string[], help: string): string | undefined {
  const valueCounts = new Map<string, number>();
  for (const [, names = '', value] of help.matchAll(HELP_LINE)) {
    for (const name of names.split(', ')) valueCounts.set(name, value?.includes('...') ? Infinity : value ? 1 : 0);
  }
  let valuesLeft = 0;
  const words = [];
  // A flag that the help leaves out, such as --max-turns, is taken to have one value.
  for (const arg of args) {
    if (isFlag(arg)) valuesLeft = arg.includes('=') ? 0 : (valueCounts.get(arg) ?? 1);
    else if (valuesLeft-- <= 0) words.push(arg);
  }
  return words.join(' ') || undefined;
}

function isFlag(arg: string): boolean {
  return arg.startsWith('-');
}
