import { setTimeout as pause } from 'node:timers/promises';
import { say } from '../../dev/scripted-model.mjs';
import { backgroundClaude } from '../support/background-claude.mjs';
import { BareClaude } from '../support/bare-claude.mjs';
import { interleave, time } from '../support/sampling.mjs';

/** The background service starts a spare `claude` after each launch, which must not slow the next contender. */
const SPARE_START_MS = 800;

export async function measure(workshop) {
  const machine = await (await workshop.machine()).connect();
  const service = await backgroundClaude(workshop);
  machine.model.script('Hello', say('Hi.'));

  const { belay, bare, background } = await interleave(11, {
    async belay() {
      let id;
      const ms = await time(async () => {
        id = await machine.create();
        await Promise.all([machine.send(id, 'Hello'), machine.view(id).then((viewer) => viewer.replied('Hi.'))]);
      });
      await machine.forget(id);
      return ms;
    },
    async bare() {
      let claude;
      const ms = await time(() => (claude = new BareClaude(machine)).ask('Hello', 'Hi.'));
      await claude.end();
      return ms;
    },
    async background() {
      const { id, ms } = await service.launch();
      await service.stop(id);
      await pause(SPARE_START_MS);
      return ms;
    },
  });
  const row = { name: 'Launch to first reply', unit: 'ms', value: belay };
  return [
    { ...row, baseline: ['bare `claude`', bare], maxRatio: 1.5 },
    { ...row, baseline: ['`claude --bg`', background] },
  ];
}
