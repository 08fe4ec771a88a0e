import { join } from 'node:path';
import { packageExtension } from '../../scripts/vsix.mjs';
import { processesOf } from '../../test/support/cleanup.mjs';
import { Editor } from '../../test/support/editor/editor.mjs';
import { findTestEditor } from '../../test/support/editor/find.mjs';
import { until } from '../../test/support/until.mjs';
import { median, repeat, sum } from '../support/sampling.mjs';
import { requireChromium } from '../support/tools.mjs';
import { readProc } from '../support/usage.mjs';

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
    { name: 'Processes that it forks', unit: '', value: Math.max(...of('forks')), max: 0 },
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

/** The extension host's children. One that has come and gone is counted too, since its page faults stay on record. */
function countForks({ root }) {
  const hosts = processesOf(root).filter(({ text }) => text.includes('--type=extensionHost'));
  if (hosts.length === 0) throw new Error("The editor's extension host was not found.");
  const childrenOf = (pid) => readProc(pid, `task/${pid}/children`).split(' ').filter(Boolean).length;
  const hadChild = (pid) => readProc(pid, 'stat').split(') ')[1].split(' ')[8] !== '0';
  return sum(hosts.map(({ pid }) => childrenOf(pid) + Number(hadChild(pid))));
}
