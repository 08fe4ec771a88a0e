// Keeps the manual in step with the manifest, and its links whole.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../dev/sandbox.mjs';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const { contributes } = JSON.parse(read('package.json'));
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

test('the commands that are listed are those of the palette', () => {
  const hidden = contributes.menus.commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
  const offered = contributes.commands.filter(({ command }) => !hidden.includes(command));
  const rows = read('docs/commands.md').matchAll(/^\| ([^`|]+?) +\| (`[^|]+?) +\|/gm);
  const listed = [...rows].flatMap(([, titles, ids]) =>
    ids.split(', ').map((id, index) => [`belay.${id.slice(1, -1)}`, titles.split(', ')[index]]),
  );
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(offered.map(({ command, title }) => [command, title])));
});

test('every setting is listed with its default', () => {
  const rows = read('docs/commands.md').matchAll(/^\| `(belay\.[\w.]+)` +\| (?:`(.*?)`)?/gm);
  const shown = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  const settings = Object.entries(contributes.configuration.properties);
  expect(Object.fromEntries([...rows].map(([, name, value = '']) => [name, value]))).toEqual(
    Object.fromEntries(settings.map(([name, setting]) => [name, shown(setting.default)])),
  );
});

test('each promise of what survives names tests that exist, and one outside test/unit', () => {
  const [table] = /^\| What happens[^]*?\n\n/m.exec(read('docs/survival.md'));
  for (const row of table.trim().split('\n').slice(2)) {
    const cited = [...row.split('|')[3].matchAll(/`([\w/-]+)`[^:]*: ([^`]+)/g)];
    const isEndToEnd = cited.some(([, file]) => !file.startsWith('unit/'));
    expect(isEndToEnd, row).toBe(true);
    for (const [, file, titles] of cited) {
      const source = read(`test/${file.includes('/') ? '' : 'integration/'}${file}.test.ts`);
      const missing = titles.split(';').filter((words) => !source.includes(words.trim()));
      expect(missing, file).toEqual([]);
    }
  }
});

test.for(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = [...read(page).matchAll(/]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor && ![...read(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => anchorOf(heading) === anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
