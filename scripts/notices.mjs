// The licences of the packages whose code ships with Belay.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../dev/run.mjs';

/** `inputs` are the paths, from the root, of every file that went into the build. */
export function thirdPartyNotices(inputs) {
  const packages = inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]).filter(Boolean);
  const notices = [...new Set(packages)].sort().map((folder) => noticeOf(join(ROOT, folder)));
  return ['Belay includes the following software.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) + '\n';
}

function noticeOf(folder) {
  const read = (path) => readFileSync(path, 'utf8').trim();
  const { name, version, license } = JSON.parse(read(join(folder, 'package.json')));
  return [`${name} ${version} (${license})`, ...licenceFiles(folder, name).map(read)].join('\n\n');
}

/** A few packages state their terms only in a README or a source header; licences/ has those, by name or scope. */
function licenceFiles(folder, name) {
  const own = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice|thirdpartynotices)/i.test(file));
  if (own.length > 0) return own.map((file) => join(folder, file));
  const kept = join(import.meta.dirname, 'licences', `${name.split('/')[0]}.txt`);
  if (!existsSync(kept)) throw new Error(`${name} is bundled, but has no licence file. Put its terms in ${kept}.`);
  return [kept];
}
