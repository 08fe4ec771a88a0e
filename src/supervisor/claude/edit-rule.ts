// Changes a permission rule through `claude`, which checks the rule and knows where each settings file is.
import { execFile } from 'node:child_process';
import { BelayError } from '../../protocol/errors';
import type { SavedRule } from '../../protocol/slash-commands';
import { parseJson } from '../../system/files';
import type { Program } from './locate';

const ANSWER_MS = 10_000;

/** `stored` is an added rule as `claude` has spelled it. The subcommand is hidden, so a version may lack it. */
export async function editRule(
  { command, args, environment }: Program,
  cwd: string,
  change: 'add' | 'remove',
  { rule, behavior, source }: SavedRule,
): Promise<{ stored?: string; warnings: string[] }> {
  const edit = change === 'add' ? { rules: [rule], destination: source } : { rule, source };
  const options = { cwd, env: environment, timeout: ANSWER_MS, killSignal: 'SIGKILL', windowsHide: true } as const;
  const printed = await new Promise<string>((resolve, reject) => {
    const { stdin } = execFile(command, [...args, 'edit-permission-rules', '--json'], options, (error, out, why) => {
      if (error) reject(new BelayError(`claude did not ${change} the rule. ${why.trim() || 'Try it in a terminal.'}`));
      else resolve(out);
    });
    // An early exit is reported above.
    stdin?.on('error', () => undefined).end(JSON.stringify({ op: change, behavior, ...edit }));
  });
  // A wrapper script may print lines of its own before the answer.
  const answer = parseJson(printed.trim().split('\n').at(-1) ?? '') as
    { stored?: string[]; warnings?: unknown[] } | undefined;
  return { stored: answer?.stored?.[0], warnings: answer?.warnings?.filter((text) => typeof text === 'string') ?? [] };
}
