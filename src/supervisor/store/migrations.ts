/** Entry N takes the schema from version N to N + 1. Released entries never change. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE sessions (id TEXT PRIMARY KEY, record TEXT NOT NULL);
   CREATE TABLE events (session_id TEXT NOT NULL, at INTEGER NOT NULL, text TEXT NOT NULL, notice TEXT);
   CREATE INDEX events_by_session ON events (session_id);
   CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);`,
];
