// State folders of released formats. Before a release that changes one, record it with
// `npm run build && node test/support/state-fixture.mjs test/fixtures/state-N`.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import initSqlJs from 'sql.js';
import { endProcessesOf } from '../../dev/cleanup.mjs';
import { ROOT, Sandbox } from '../../dev/sandbox.mjs';
import { bash } from '../../dev/scripted-model.mjs';

/** Stands for the sandbox's own folder, which differs from run to run. */
const PLACEHOLDER = '/sandbox';

export function restoreState(name, box) {
  return copyState(join(ROOT, 'test/fixtures', name), box.belayHome, (text) => text.replaceAll(PLACEHOLDER, box.root));
}

async function copyState(from, to, rewrite) {
  cpSync(join(from, 'sessions'), join(to, 'sessions'), { recursive: true });
  for (const entry of readdirSync(join(to, 'sessions'), { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) writeFileSync(path, rewrite(readFileSync(path, 'utf8')));
  }
  const database = new (await initSqlJs()).Database(readFileSync(join(from, 'belay.db')));
  database.create_function('rewrite', rewrite);
  database.exec('UPDATE sessions SET record = rewrite(record); VACUUM');
  writeFileSync(join(to, 'belay.db'), database.export());
}

/** One session that was stopped, and one that a power cut found with a prompt open and a message queued. */
async function record(folder) {
  const box = await Sandbox.create(join(ROOT, 'dist'));
  try {
    box.model.script('make it', bash('touch made.txt'));
    const stopped = await box.belay('new', '--name', 'Stopped', '--permission-mode', 'acceptEdits');
    await box.belay('send', stopped, 'hello');
    await box.waitFor(stopped, 'idle');
    await box.belay('stop', stopped);
    const cutOff = await box.belay('new', '--name', 'Cut off');
    await box.belay('send', cutOff, 'make it');
    const { keeperPid } = await box.waitFor(cutOff, 'needs_input');
    await box.belay('send', cutOff, 'and then this');
    await box.belay('shutdown');
    process.kill(keeperPid, 'SIGKILL');
    await endProcessesOf(box.root);
    await copyState(box.belayHome, folder, (text) => anonymise(text, box));
  } finally {
    await box.dispose();
  }
}

function anonymise(text, box) {
  const plain = text
    .replaceAll(box.root, PLACEHOLDER)
    .replaceAll(box.root.replace(/\W/g, '-'), '-project')
    .replaceAll(ROOT, '/belay')
    .replace(/"start":"[^"]+"/g, '"start":"an earlier boot"');
  // The lists of what `claude` offers are long, and no part of Belay's format.
  const lists = /^(commands|agents|models|tools|skills|plugins|slash_commands|available_output_styles)$/;
  const shorten = (json) => JSON.stringify(JSON.parse(json), (key, value) => (lists.test(key) ? [] : value));
  return plain.replace(/(?<=\tout\t\t)\{.*/g, shorten);
}

if (process.argv[1] === import.meta.filename) await record(process.argv[2]);
