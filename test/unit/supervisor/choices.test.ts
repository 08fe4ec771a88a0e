// The model and the permission mode that a session shows, and that its next run starts with.
import { expect } from 'vitest';
import { SetModel, SetPermissionMode } from '../../../src/protocol/direct';
import { MoveSession } from '../../../src/protocol/moves';
import { KillSession, RestartSession } from '../../../src/protocol/sessions';
import { test } from './support/machine';

async function nextRun(machine, id, flag) {
  await machine.call(RestartSession, { id });
  return machine.claude(id).option(flag);
}

const typeModel = (machine, id, model) => machine.claude(id).answerCommand('model', model, `Set model to ${model}`);

test('the newest model that claude accepted counts, also when the journal is read again', async ({ machine }) => {
  const id = await machine.used();
  typeModel(machine, id, 'opus');
  await machine.call(SetModel, { id, model: 'haiku' });
  await expect(machine.call(SetModel, { id, model: 'no-such' })).rejects.toThrow('claude refused');
  await machine.boot();
  expect(await nextRun(machine, id, '--model')).toBe('haiku');
});

test('a /model that ran while there was no supervisor counts', async ({ machine }) => {
  const id = await machine.used();
  await machine.call(SetModel, { id, model: 'haiku' });
  machine.killSupervisor();
  typeModel(machine, id, 'opus');
  await machine.boot();
  expect(await nextRun(machine, id, '--model')).toBe('opus');
});

test.for([
  ['direct', undefined, ['default'], undefined],
  ['direct', undefined, ['default', 'plan'], 'plan'],
  ['direct', 'plan', ['plan', 'acceptEdits'], 'acceptEdits'],
  ['direct', 'plan', ['plan', 'a new mode'], 'plan'],
  ['terminal', undefined, ['auto', 'plan'], undefined],
  ['terminal', 'acceptEdits', ['acceptEdits', 'plan'], 'plan'],
  ['terminal', 'plan', ['bypassPermissions'], 'plan'],
])(
  'a %s session in mode %s that reports %j restarts in %s',
  async ([kind, permissionMode, modes, next], { machine }) => {
    const id = await machine.create({ kind, permissionMode });
    for (const mode of modes) {
      if (kind === 'terminal') machine.claude(id).hook('UserPromptSubmit', { mode });
      else machine.claude(id).print({ type: 'system', subtype: 'status', permissionMode: mode });
      await machine.waitFor(id, (session) => session.permissionMode === mode);
    }
    expect(await nextRun(machine, id, '--permission-mode')).toBe(next);
  },
);

test('a move keeps the last mode that any run reported, also after a run that reported none', async ({ machine }) => {
  const id = await machine.used();
  machine.slowStarts = true;
  await machine.call(RestartSession, { id });
  await machine.call(KillSession, { id });
  await machine.call(MoveSession, { id, to: 'terminal', trust: true });
  expect((await machine.run(id, 3)).option('--permission-mode')).toBe('default');
});

test('a switch of mode counts although no supervisor saw the mode before it', async ({ machine }) => {
  machine.slowStarts = true;
  const id = await machine.create();
  machine.killSupervisor();
  machine.claude(id).getReady();
  machine.claude(id).print({ type: 'system', subtype: 'status', permissionMode: 'plan' });
  await machine.boot();
  await machine.waitFor(id, ({ permissionMode }) => permissionMode === 'plan');
  expect(await nextRun(machine, id, '--permission-mode')).toBe('plan');
});

test('a run that starts in another mode than the one before it has made no switch', async ({ machine }) => {
  const id = await machine.used();
  machine.slowStarts = true;
  await machine.call(RestartSession, { id });
  machine.claude(id).mode = 'plan';
  machine.claude(id).getReady();
  await machine.waitFor(id, ({ permissionMode }) => permissionMode === 'plan');
  expect(await nextRun(machine, id, '--permission-mode')).toBeUndefined();
});

test('bypassing needs its setting and one confirmation, and then outlasts a restart', async ({ machine }) => {
  const id = await machine.used();
  const bypass = (confirmed) => machine.call(SetPermissionMode, { id, mode: 'bypassPermissions', confirmed });
  await expect(bypass(true)).rejects.toMatchObject({ code: 'bypass-disabled' });
  await machine.configure({ allowBypassPermissions: true });
  await expect(bypass(false)).rejects.toMatchObject({ code: 'needs-confirmation' });
  await bypass(true);
  expect(await nextRun(machine, id, '--permission-mode')).toBe('bypassPermissions');
});
