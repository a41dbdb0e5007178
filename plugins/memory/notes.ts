import { DscodeError } from '../../lib/errors.ts'
import { DAY_MS } from '../../lib/time.ts'
import type { Store } from '../store/api.ts'
import type { Address, Note, Notes, Scope, Version } from './api.ts'

const migrations = [
  // The user's own notes have an empty workspace. A version without content records a deletion.
  `CREATE TABLE memory_notes (
     id INTEGER PRIMARY KEY,
     workspace TEXT NOT NULL,
     name TEXT NOT NULL COLLATE NOCASE,
     version INTEGER NOT NULL,
     expires_at INTEGER NOT NULL,
     UNIQUE (workspace, name)
   ) STRICT;
   CREATE TABLE memory_versions (
     note INTEGER NOT NULL,
     version INTEGER NOT NULL,
     content TEXT,
     session_id TEXT,
     written_at INTEGER NOT NULL,
     PRIMARY KEY (note, version)
   ) STRICT`,
]

const MAX_CHARACTERS = 16_000
const VERSION_FIELDS = 'v.version, content, session_id AS sessionId, written_at AS writtenAt'
const LATEST = `SELECT name, iif(workspace = '', 'user', 'project') AS scope, expires_at AS expiresAt, ${VERSION_FIELDS}
  FROM memory_notes n JOIN memory_versions v ON v.note = n.id AND v.version = n.version`
const ID = 'SELECT id FROM memory_notes WHERE workspace = ? AND name = ?'

export function stateOf({ content, expiresAt }: Note): 'active' | 'expired' | 'deleted' {
  if (content === null) return 'deleted'
  return expiresAt > Date.now() ? 'active' : 'expired'
}

function refuse(message: string, hint: string): never {
  throw new DscodeError('NOTE_INVALID', { message, hint })
}

export function checkName(name: string): void {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u.test(name)) return
  refuse(`"${name}" cannot name a note.`, 'Use up to 64 letters, digits, dots, dashes and underscores.')
}

/** Throws unless a note can have this name and content. */
export function checkNote(name: string, content: string): void {
  checkName(name)
  if (content.trim() === '') refuse('A note cannot be empty.', 'Give it content, or remove it.')
  if (content.length > MAX_CHARACTERS) {
    refuse(`A note holds ${MAX_CHARACTERS} characters, not ${content.length}.`, 'Shorten it, or split it in two.')
  }
}

export class StoredNotes implements Notes {
  readonly #store: Store
  readonly #workspace: string
  readonly #lifeMs: number

  constructor({ store, workspace, expiryDays }: { store: Store; workspace: string; expiryDays: number }) {
    store.migrate({ owner: 'memory', migrations })
    this.#store = store
    this.#workspace = workspace
    this.#lifeMs = Math.round(expiryDays * DAY_MS)
  }

  list({ scope, all }: { scope?: Scope; all?: boolean } = {}): Note[] {
    return this.#store
      .sql<Note>(`${LATEST} WHERE workspace IN (?, '') ORDER BY expires_at DESC, name`)
      .all(this.#workspace)
      .filter(note => (all || stateOf(note) === 'active') && (!scope || note.scope === scope))
  }

  find({ name, scope }: { name: string; scope?: Scope }): Note | undefined {
    const scopes: Scope[] = scope ? [scope] : ['project', 'user']
    const latest = this.#store.sql<Note>(`${LATEST} WHERE workspace = ? AND name = ?`)
    const found = scopes.flatMap(scope => latest.get(...this.#key({ name, scope })) ?? [])
    return found.find(note => stateOf(note) === 'active') ?? found[0]
  }

  history(address: Address): Version[] {
    const versions = `SELECT ${VERSION_FIELDS} FROM memory_versions v WHERE note = (${ID}) ORDER BY version DESC`
    return this.#store.sql<Version>(versions).all(...this.#key(address))
  }

  save(address: Address, { content, sessionId }: Pick<Version, 'content' | 'sessionId'>): number {
    if (content !== null) checkNote(address.name, content)
    const [store, key, now] = [this.#store, this.#key(address), Date.now()]
    const advance = `INSERT INTO memory_notes VALUES (NULL, ?, ?, 1, ?)
      ON CONFLICT DO UPDATE SET version = version + 1, expires_at = excluded.expires_at RETURNING id, version`
    return store.transaction(() => {
      const { id, version } = store.sql(advance).get(...key, now + this.#lifeMs) as { id: number; version: number }
      store.sql('INSERT INTO memory_versions VALUES (?, ?, ?, ?, ?)').run(id, version, content, sessionId, now)
      return version
    })
  }

  /** For a change that builds on what is stored, which another process may be changing too. */
  atomically<T>(work: () => T): T {
    return this.#store.transaction(work)
  }

  renew(address: Address): void {
    const renew = this.#store.sql(`UPDATE memory_notes SET expires_at = ? WHERE id = (${ID})`)
    renew.run(Date.now() + this.#lifeMs, ...this.#key(address))
  }

  purge(address: Address): void {
    this.atomically(() => {
      this.#store.sql(`DELETE FROM memory_versions WHERE note = (${ID})`).run(...this.#key(address))
      this.#store.sql(`DELETE FROM memory_notes WHERE id = (${ID})`).run(...this.#key(address))
    })
  }

  #key({ scope, name }: Address): [string, string] {
    return [scope === 'user' ? '' : this.#workspace, name.normalize()]
  }
}
