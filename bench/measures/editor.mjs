import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { processesOf } from '../../dev/cleanup.mjs';
import { say, tool } from '../../dev/scripted-model.mjs';
import { interleave, time } from '../support/sampling.mjs';
import { privateMib } from '../support/usage.mjs';

/** What the link to the editor costs while no window is open. */
export async function measure(workshop) {
  const on = await (await workshop.machine()).connect();
  const off = await (await workshop.machine()).connect({}, { editorTools: false });
  const launches = await interleave(21, { on: () => launch(on), off: () => launch(off) });
  const edits = await interleave(21, {
    hooks: await editor(on, []),
    none: await editor(off, ['--settings={"disableAllHooks":true}']),
  });
  const server = processesOf(on.root).find(({ text }) => text.includes('serve.sh'));
  return [
    { name: "Launch with the editor's tools", unit: 'ms', value: launches.on, baseline: ['without', launches.off] },
    { name: 'A turn with one edit, no window', unit: 'ms', value: edits.hooks, baseline: ['no hooks', edits.none] },
    { name: "Memory of the tools' idle server", unit: 'MiB', value: privateMib(server.pid), max: 1 },
  ];
}

async function launch(machine) {
  let id;
  const ms = await time(async () => {
    id = await machine.create();
    await Promise.all([machine.send(id, 'Hello'), machine.view(id).then(({ replied }) => replied('said: Hello'))]);
  });
  await machine.forget(id);
  return ms;
}

/** Gives a function that times one turn of a new session. */
async function editor(machine, args) {
  const id = await machine.create({ permissionMode: 'acceptEdits', args });
  const { replied } = await machine.view(id);
  return async () => {
    const name = randomUUID();
    machine.model.script(name, tool('Write', { file_path: join(machine.project, name), content: name }), say(name));
    const ms = await time(() => Promise.all([machine.send(id, name), replied(name)]));
    await machine.idle(id);
    return ms;
  };
}
