// Packs a build into a .vsix.
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import vsce from '@vscode/vsce';
import { thirdPartyNotices } from './notices.mjs';
import { ROOT } from './run.mjs';

/** One package serves every platform, and is uploaded again to each remote host. */
const MAX_BYTES = 6_000_000;

/** vsce packs one folder, so the build in `dist` and the files that .vscodeignore lets through meet in a new one. */
export async function packageExtension(dist, vsix) {
  const stage = mkdtempSync(join(tmpdir(), 'belay-stage-'));
  try {
    const files = await vsce.listFiles({ cwd: ROOT, packageManager: vsce.PackageManager.None });
    for (const file of [...files.filter((file) => !file.startsWith('dist/')), '.vscodeignore']) {
      cpSync(join(ROOT, file), join(stage, file));
    }
    const inputs = join(dist, 'inputs.json');
    cpSync(dist, join(stage, 'dist'), { recursive: true, filter: (path) => path !== inputs });
    const bundled = JSON.parse(readFileSync(inputs, 'utf8'));
    writeFileSync(join(stage, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(bundled));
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
