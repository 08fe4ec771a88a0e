import { join } from 'node:path';
import { packageExtension } from '../../dev/vsix.mjs';
import { processesOf } from '../../dev/cleanup.mjs';
import { Editor } from '../../dev/editor/editor.mjs';
import { findTestEditor } from '../../dev/editor/find.mjs';
import { until } from '../../dev/until.mjs';
import { median, repeat } from '../support/sampling.mjs';
import { requireChromium } from '../support/tools.mjs';

export async function findTool() {
  const program = await findTestEditor();
  if (program.kind === 'code-server') requireChromium();
  return program;
}

export async function measure(workshop, program) {
  const machine = await workshop.machine();
  const vsix = join(machine.root, 'belay.vsix');
  await packageExtension(machine.dist, vsix);
  const editor = new Editor(machine, program, vsix);
  workshop.defer(() => editor.quit());
  await editor.open();

  const samples = await repeat(5, async (index) => {
    if (index > 0) await editor.reload();
    return { ...(await readActivation(editor)), forks: countForks(machine) };
  });
  const of = (name) => samples.map((sample) => sample[name]);
  return [
    { name: '`activate`', unit: 'ms', value: median(of('activate')), max: 30 },
    { name: 'Loading the bundle before it', unit: 'ms', value: median(of('load')) },
    { name: "Belay's processes after it", unit: '', value: Math.max(...of('forks')), max: 0 },
  ];
}

/** The editor's own figures, from its start-up report. */
async function readActivation(editor) {
  const [, load, call, finish] = await until(async () => {
    await editor.runCommand('Developer: Startup Performance');
    await editor.page.locator('.editor-instance .view-line', { hasText: 'System Info' }).click();
    await editor.page.keyboard.press('Control+A');
    await editor.page.keyboard.press('Control+C');
    const report = await editor.page.evaluate(() => navigator.clipboard.readText());
    await editor.runCommand('View: Close All Editors');
    return /^\| belay\.belay +\| \w+ +\| (\d+) +\| (\d+) +\| (\d+) /m.exec(report);
  });
  return { load: Number(load), activate: Number(call) + Number(finish) };
}

/** The supervisor and the keepers all run from the state folder. */
function countForks({ root, belayHome }) {
  return processesOf(root).filter(({ text }) => text.includes(join(belayHome, 'runtime'))).length;
}
