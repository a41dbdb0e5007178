import { join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import type { Sessions } from '../sessions/api.ts'
import type { Migration, Store } from '../store/api.ts'

export interface Dependencies {
  host: HostService
  store: Store
  sessions: Sessions
}

const SESSION = 'session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE'

// Titles and the like are not events, since any process may change them and only a session's owner can write its log.
export const migrations: Migration[] = [
  `CREATE TABLE history (
     ${SESSION} PRIMARY KEY,
     title TEXT NOT NULL DEFAULT '',
     archived INTEGER NOT NULL DEFAULT 0,
     indexed_to INTEGER NOT NULL DEFAULT 0
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE history_holds (
     ${SESSION}, key TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (session_id, key)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE history_sweeps (day TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
   CREATE TABLE history_texts (id INTEGER PRIMARY KEY, ${SESSION}, text TEXT NOT NULL) STRICT;
   CREATE INDEX history_texts_by_session ON history_texts (session_id);
   CREATE VIRTUAL TABLE history_words USING fts5 (text, content = history_texts, content_rowid = id);
   INSERT INTO history_words (history_words, rank) VALUES ('secure-delete', 1);
   CREATE TRIGGER history_text_deleted AFTER DELETE ON history_texts BEGIN
     INSERT INTO history_words (history_words, rowid, text) VALUES ('delete', old.id, old.text);
   END`,
]

const FIRST_TITLE_LENGTH = 80

export function titleOf(store: Store, id: string): string | undefined {
  return store.sql<string>('SELECT title FROM history WHERE session_id = ?').pluck().get(id) || undefined
}

export interface Label {
  id: string
  title: string
  archived: number
}

/** By session id, in one query. */
export function labelsOf(store: Store, sessions: { id: string }[]): Map<string, Label> {
  const labels = store
    .sql<Label>('SELECT session_id AS id, title, archived FROM json_each(?) JOIN history ON session_id = value')
    .all(JSON.stringify(sessions.map(({ id }) => id)))
  return new Map(labels.map(label => [label.id, label]))
}

export function titleFromPrompt(store: Store, id: string, prompt: string): void {
  if (titleOf(store, id)) return
  // Later paragraphs are often attachments.
  const [opening = ''] = prompt
    .trimStart()
    .slice(0, 1000)
    .split(/\n\s*\n/)
  set(store, id, 'title', oneLine(plainText(opening), FIRST_TITLE_LENGTH))
}

export function set(
  store: Store,
  id: string,
  column: 'title' | 'archived' | 'indexed_to',
  value: string | number,
): void {
  const upsert = `INSERT INTO history (session_id, ${column}) VALUES (?, ?)
    ON CONFLICT DO UPDATE SET ${column} = excluded.${column}`
  store.transaction(() => store.sql(upsert).run(id, value))
}

export const outputsOf = ({ host }: Dependencies, id = ''): string => join(host.home, 'outputs', id)
