import { spawn } from 'node:child_process';
import { expect } from 'vitest';
import { ListExternal, MeasureMemory } from '../../src/protocol/machine';
import { isRunning } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { bash } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

test("memory covers a session's tools; another claude in the folder is listed, and left alone", async ({ box }) => {
  const hog =
    'globalThis.kept = Buffer.alloc(400e6, 1); fs.writeFileSync("hog.pid", `${process.pid}`); setInterval(() => {}, 1e3)';
  box.model.script('hog', bash(`node -e '${hog}'`));
  const id = await box.start('hog');
  await box.waitFor(id, 'needs_input');
  const client = await box.connect();
  const before = await client.call(MeasureMemory, { ids: [id] });
  await box.allow(id);
  await box.pidIn('hog.pid');
  expect((await client.call(MeasureMemory, { ids: [id] })) - before).toBeGreaterThan(300e6);

  const stream = ['-p', '--input-format=stream-json', '--output-format=stream-json', '--verbose'];
  const foreign = spawn(PINNED_CLAUDE, stream, { cwd: box.project, env: box.env });
  const listed = await until(
    () => client.call(ListExternal, {}),
    (list) => list.length > 0,
  );
  expect(listed).toMatchObject([{ pid: foreign.pid, cwd: box.project }]);
  await box.belay('shutdown', '--all');
  expect(isRunning(foreign.pid)).toBe(true);
});
