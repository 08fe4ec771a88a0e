import { resolve } from 'node:path';
import { limitingRules } from '../../common/permission-rules';
import { parseJson, readText } from '../../system/files';

/** The rules for the Read tool that `--disallowedTools` and `--settings` add to those of the settings files. */
export function readRulesIn(args: readonly string[], cwd: string): string[] {
  const words = args.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
  const rules = words.flatMap((word, at) => {
    if (word === '--settings') return limitingRules(settingsIn(words[at + 1] ?? '', cwd));
    const flag = words.slice(0, at + 1).findLast((earlier) => earlier.startsWith('-'));
    const isDisallowed = flag === '--disallowedTools' || flag === '--disallowed-tools';
    return isDisallowed ? (word.match(/[^\s,(]+(\([^)]*\))?/g) ?? []) : [];
  });
  return rules.filter((rule) => /^Read\b/.test(rule));
}

/** The value of `--settings` is JSON, or names a file of it. */
export function settingsIn(value: string, cwd: string): unknown {
  const text = value.trimStart().startsWith('{') ? value : readText(resolve(cwd, value));
  return parseJson(text?.trim() ?? '');
}
