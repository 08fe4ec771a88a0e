// Vitest's global set-up for the editor tests: an editor, and one .vsix for the whole run.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageExtension } from '../../../dev/vsix.mjs';
import { findTestEditor } from '../../../dev/editor/find.mjs';

export default async function setup(project) {
  project.provide('editor', await findTestEditor());
  const folder = mkdtempSync(join(tmpdir(), 'belay-vsix-'));
  const vsix = join(folder, 'belay.vsix');
  await packageExtension(project.getProvidedContext().dist, vsix);
  project.provide('vsix', vsix);
  return () => rmSync(folder, { recursive: true, force: true });
}
