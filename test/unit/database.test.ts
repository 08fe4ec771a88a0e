import { readFileSync } from 'node:fs';
import initSqlJs from 'sql.js';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/supervisor/store/database';
import { MIGRATIONS } from '../../src/supervisor/store/migrations';
import { Store } from '../../src/supervisor/store/store';
import { Home } from '../../src/system/state/home';
import { pathsUnder } from '../support/behind';
import { scratchFolder } from '../support/scratch';
import { restoreState } from '../support/state-fixture.mjs';

const sql = await initSqlJs();

test('a migration is preceded by a snapshot, and one that fails changes nothing', async () => {
  const home = new Home(scratchFolder());
  await restoreState('state-1', { root: home.root, belayHome: home.root });
  const before = readFileSync(home.database);
  expect(() => openDatabase(sql, home, [...MIGRATIONS, 'DELETE FROM sessions', 'NOT SQL'])).toThrow(
    /could not be upgraded from schema 1 .*was not changed/,
  );
  expect([readFileSync(home.database), pathsUnder(home.backups)]).toEqual([before, []]);

  const next = [...MIGRATIONS, 'CREATE TABLE more (x)'];
  openDatabase(sql, home, next);
  const { database } = openDatabase(sql, home, next);
  expect(database.exec('SELECT (SELECT count(*) FROM sessions), count(*) FROM more')[0].values).toEqual([[2, 0]]);
  expect(pathsUnder(home.backups).map((path) => readFileSync(path))).toEqual([before]);
});

test('the event history keeps the newest 100 of each session', () => {
  const store = new Store(openDatabase(sql, new Home(scratchFolder())).database, () => undefined);
  store.addEvent('quiet', { at: 0, text: "'); DROP TABLE events; --" });
  for (let at = 1; at <= 150; at++) store.addEvent('busy', { at, text: 'x' });
  expect(store.readEvents('busy').map(({ at }) => at)).toEqual(Array.from({ length: 100 }, (_, i) => 51 + i));
  expect(store.readEvents('quiet')).toEqual([{ at: 0, text: "'); DROP TABLE events; --" }]);
});
