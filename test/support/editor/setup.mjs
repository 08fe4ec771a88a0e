// Vitest's global set-up for the editor tests: an editor, one .vsix and one profile to copy, for the whole run.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageExtension } from '../../../dev/vsix.mjs';
import { findTestEditor } from '../../../dev/editor/find.mjs';
import { makeTemplate } from '../../../dev/editor/template.mjs';

export default async function setup(project) {
  const editor = await findTestEditor();
  const folder = mkdtempSync(join(tmpdir(), 'belay-vsix-'));
  const [vsix, template] = [join(folder, 'belay.vsix'), join(folder, 'template')];
  await packageExtension(project.getProvidedContext().dist, vsix);
  await makeTemplate(editor, vsix, template);
  for (const [name, value] of Object.entries({ editor, vsix, template })) project.provide(name, value);
  return () => rmSync(folder, { recursive: true, force: true });
}
