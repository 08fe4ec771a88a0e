// Packs a build into a .vsix.
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import vsce from '@vscode/vsce';
import { ROOT } from './run.mjs';

/** One package serves every platform, and is uploaded again to each remote host. */
const MAX_BYTES = 6_000_000;

/** vsce packs one folder, so the build in `dist` and the other `files` of package.json meet in a new one. */
export async function packageExtension(dist, vsix) {
  const stage = mkdtempSync(join(tmpdir(), 'belay-stage-'));
  try {
    const { files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    for (const file of ['package.json', ...files]) {
      cpSync(file === 'dist' ? dist : join(ROOT, file), join(stage, file), { recursive: true });
    }
    await vsce.createVSIX({
      cwd: stage,
      packagePath: vsix,
      dependencies: false,
      allowMissingRepository: true,
      rewriteRelativeLinks: false,
    });
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
  const { size } = statSync(vsix);
  if (size > MAX_BYTES)
    throw new Error(`${vsix} has ${size} bytes, over the limit of ${MAX_BYTES}. See what grew above.`);
}
