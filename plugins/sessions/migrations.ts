import type { Migration } from '../store/api.ts'

export const migrations: Migration[] = [
  // A row of `sessions` is a summary of its events, kept so that finding and listing never read a log.
  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY,
     workspace TEXT NOT NULL,
     parent_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
     settings TEXT NOT NULL DEFAULT '{}',
     created_at INTEGER NOT NULL,
     updated_at INTEGER NOT NULL,
     position INTEGER NOT NULL DEFAULT 0,
     head TEXT NOT NULL,
     owner TEXT
   ) STRICT;
   CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);
   CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id IS NOT NULL;
   CREATE TABLE events (
     session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     time INTEGER NOT NULL,
     actor TEXT NOT NULL,
     type TEXT NOT NULL,
     hash TEXT NOT NULL,
     data TEXT NOT NULL,
     UNIQUE (session_id, seq)
   ) STRICT;
   CREATE INDEX events_by_type ON events (session_id, type, seq)`,
]
