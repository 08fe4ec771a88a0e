import { expect } from 'vitest';
import { ClaimNotification, MarkSeen } from '../../src/protocol/attention';
import { test } from '../support/fixtures';
import { bash } from '../../dev/scripted-model.mjs';

test('news is told to one window, once, and stays marked until seen, whatever the supervisor does', async ({ box }) => {
  box.model.script('ask', bash('touch x'));
  const id = await box.start('ask');
  const windows = [await box.connect(), await box.connect()];
  const claims = async (about) => {
    const { attention } = await box.waitFor(id, (session) => session.attention?.about === about);
    const won = await Promise.all(windows.map((window) => window.deliver(ClaimNotification, { id, at: attention.at })));
    return won.filter(Boolean).length;
  };
  expect(await claims('needs_input')).toBe(1);
  await box.allow(id);
  expect(await claims('finished')).toBe(1);
  await box.killSupervisor();
  expect(await claims('finished')).toBe(0);

  const { attention, pid } = await box.session(id);
  await windows[0].deliver(MarkSeen, { id, at: attention.at });
  await box.killSupervisor();
  expect((await box.session(id)).attention).toBeNull();
  process.kill(pid, 'SIGKILL');
  expect(await claims('crashed')).toBe(1);
});
