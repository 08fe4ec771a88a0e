import { expect, onTestFinished, test, vi } from 'vitest';
import { session } from '../extension/sessions';
import { fakeSupervisor, settled } from './fake-supervisor';

test('a listener that throws is logged, and stops neither the mirror nor the other listeners', async () => {
  const supervisor = fakeSupervisor();
  const { Client } = await import('../../../src/client/client');
  const { SessionMirror } = await import('../../../src/client/mirror');
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const mirror = new SessionMirror(new Client({ introduce: () => ({}) }));
  mirror.start();
  await settled();

  const fault = new Error('A bug in one view');
  const names = [];
  mirror.onChange(() => {
    if (mirror.state.is === 'connected') throw fault;
  });
  mirror.onChange(() => names.push([...mirror.sessions.values()][0].name));
  for (const name of ['First', 'Second']) {
    supervisor.publish(session({ name }));
    await settled();
  }
  expect([mirror.state, names]).toEqual([{ is: 'connected' }, ['First', 'Second']]);
  expect(logged).toHaveBeenCalledWith(expect.any(String), fault);
});
