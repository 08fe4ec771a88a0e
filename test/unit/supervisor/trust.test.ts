// A window in Restricted Mode can start no process, whichever request it makes.
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import * as direct from '../../../src/protocol/direct';
import { SetEffort } from '../../../src/protocol/effort';
import { MoveSession } from '../../../src/protocol/moves';
import { CreateSession, RestartSession, ResumeSession, StopSession } from '../../../src/protocol/sessions';
import { Hello } from '../../../src/protocol/supervisor';
import { test } from './support/machine';

const REFUSED = { code: 'untrusted-workspace' };
const { GetContextUsage, SetPermissionMode, WithdrawMessage, InterruptAndWithdraw, StopTask, ...WAKING } = direct;
const PARAMS = {
  messageId: randomUUID(),
  text: 'hi',
  query: '',
  model: 'haiku',
  taskId: '',
  dryRun: true,
  effort: 'low',
};

test.for([...Object.values(WAKING), ResumeSession, SetEffort])(
  '$method does not wake a session',
  async (request, { machine }) => {
    const id = await machine.asleep();
    const window = await machine.connect({ restricted: true });
    await expect(window.call(request, { id, ...PARAMS })).rejects.toMatchObject(REFUSED);
    expect([machine.runs(id).length, (await machine.session(id)).status]).toEqual([1, 'asleep']);

    await window.call(Hello, { environment: machine.env, restricted: false });
    await window.call(request, { id, ...PARAMS });
    expect(machine.runs(id)).toHaveLength(2);
  },
);

test('the other requests wake nothing for any window', async ({ machine }) => {
  const id = await machine.asleep();
  await expect(machine.call(GetContextUsage, { id })).rejects.toThrow('not running');
  await machine.call(SetPermissionMode, { id, mode: 'plan' });
  for (const request of [WithdrawMessage, InterruptAndWithdraw, StopTask])
    await machine.call(request, { id, ...PARAMS });
  expect(machine.runs(id)).toHaveLength(1);
});

test('a running session is neither restarted nor moved, and can be stopped', async ({ machine }) => {
  const id = await machine.used();
  const window = await machine.connect({ restricted: true });
  await expect(window.call(RestartSession, { id })).rejects.toMatchObject(REFUSED);
  await expect(window.call(MoveSession, { id, to: 'terminal', trust: true })).rejects.toMatchObject(REFUSED);
  expect(await machine.session(id)).toMatchObject({ status: 'idle', movingTo: null });
  await window.call(StopSession, { id });
  expect(await machine.session(id)).toMatchObject({ status: 'exited' });
});

test('a new session is refused before git runs or trust is recorded', async ({ machine }) => {
  const window = await machine.connect({ restricted: true });
  for (const more of [{ worktree: true }, { trust: true }]) {
    const request = { kind: 'terminal', folder: machine.project, ...more };
    await expect(window.call(CreateSession, request)).rejects.toMatchObject(REFUSED);
  }
  expect(readdirSync(machine.root)).not.toContain('.claude.json');
});
