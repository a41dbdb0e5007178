import { sha256 } from '../../lib/hash.ts'
import type { Store } from '../store/api.ts'
import type { InstructionFile } from './reader.ts'

const migrations = [
  `CREATE TABLE instruction_files (
     workspace TEXT NOT NULL,
     name TEXT NOT NULL,
     hash TEXT NOT NULL,
     PRIMARY KEY (workspace, name)
   ) STRICT, WITHOUT ROWID`,
]

/** Remembers the files that a workspace's sessions were last given. */
export class Changes {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
    store.migrate({ owner: 'instructions', migrations })
  }

  /** Records a file, and says whether it was different the last time. */
  record(workspace: string, { name, text }: InstructionFile): boolean {
    const hash = sha256(text)
    const before = this.#store
      .sql<{ hash: string }>('SELECT hash FROM instruction_files WHERE workspace = ? AND name = ?')
      .get(workspace, name)?.hash
    if (before === hash) return false
    this.#store.sql('INSERT OR REPLACE INTO instruction_files VALUES (?, ?, ?)').run(workspace, name, hash)
    return before !== undefined
  }
}
