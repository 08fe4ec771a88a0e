// The licences of the packages whose code ships in the .vsix.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './run.mjs';

/** `inputs` are the paths, from the root, of every file that went into the build. */
export function thirdPartyNotices(inputs) {
  const packages = inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]).filter(Boolean);
  const notices = [...new Set(packages)].sort().map((folder) => noticeOf(join(ROOT, folder)));
  return ['Belay includes the following software.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) + '\n';
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice|thirdpartynotices)/i.test(file));
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}
