// Vitest's global set-up: one fresh build for the whole run, away from the dist/ that F5 may be using.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './sandbox.mjs';

export default function setup(project) {
  const dist = mkdtempSync(join(tmpdir(), 'belay-build-'));
  execFileSync(process.execPath, [join(ROOT, 'esbuild.mjs'), '--outdir', dist], { stdio: 'inherit' });
  project.provide('dist', dist);
  return () => rmSync(dist, { recursive: true, force: true });
}
