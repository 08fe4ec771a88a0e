import { expect } from 'vitest';
import { bash } from '../../dev/scripted-model.mjs';
import { RetryTurn } from '../../src/protocol/sessions';
import { RunShellCommand } from '../../src/protocol/shell';
import { test } from '../support/fixtures';
import { put } from '../support/panel/steps';

test('a hook that blocks or fails is shown, and a blocked message is no finished turn', async ({ box }) => {
  const hook = (command, more) => [{ hooks: [{ type: 'command', command, ...more }] }];
  const deny = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'Not on Fridays' };
  const hooks = {
    SessionStart: hook('echo No profile >&2; exit 1'),
    UserPromptSubmit: hook('grep -q hunter2 && { echo That is a password >&2; exit 2; }; exit 0'),
    PreToolUse: hook(
      `case "$(cat)" in *deploy*) echo '${JSON.stringify({ hookSpecificOutput: deny })}';; *hang*) sleep 9;; esac`,
      { timeout: 1 },
    ),
    PostToolUse: hook('echo Lint failed >&2; exit 2'),
    Stop: hook(`test -e once || { touch once; echo '{"decision":"block","reason":"Run the tests"}'; }`),
  };
  put(box, '../home/.claude/settings.json', JSON.stringify({ hooks }));
  box.model.script('Go', bash('echo one'), bash('echo deploy'), bash('echo hang'));
  const id = await box.start('Go');
  await box.waitFor(id, 'idle');
  await box.call(RunShellCommand, { id, messageId: crypto.randomUUID(), command: 'exit 7' });
  await box.waitFor(id, ({ backgroundTasks }) => backgroundTasks.length === 0);
  await box.send(id, 'Use hunter2');
  const { lastTurn } = await box.waitFor(id, ({ failure }) => failure === 'blocked');
  expect(lastTurn).toMatchObject({ outcome: 'failed', text: 'Blocked by a hook. That is a password' });
  await expect(box.call(RetryTurn, { id })).rejects.toThrow('no turn to continue');
  await box.turn(id, 'Never mind');
  expect(JSON.stringify(box.model.requests.at(-1))).toContain('<bash-exit-code>7');

  await box.stop(id);
  expect((await box.said(id)).filter((line) => line.startsWith('notice: '))).toEqual([
    'notice: A SessionStart:startup hook failed with exit code 1:\nNo profile',
    'notice: A PostToolUse:Bash hook objected:\nLint failed',
    'notice: A PreToolUse:Bash hook blocked the call:\nNot on Fridays',
    'notice: A PreToolUse:Bash hook did not finish in time.',
    expect.stringContaining("didn't check this action"),
    'notice: A Stop hook told Claude to go on:\nRun the tests',
    'notice: Blocked by a hook. That is a password',
  ]);
});
