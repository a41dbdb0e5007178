import type { Store } from '../store/api.ts'

const migrations = [
  `CREATE TABLE skill_switches (
     workspace TEXT NOT NULL,
     name TEXT NOT NULL,
     enabled INTEGER NOT NULL,
     PRIMARY KEY (workspace, name)
   ) STRICT, WITHOUT ROWID`,
]

/** In place of a workspace. */
export const EVERYWHERE = ''

/** Which skills the user has turned on or off. They are not row config, since running Hosts must see a change. */
export class Switches {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
    store.migrate({ owner: 'skills', migrations })
  }

  /** By name. A workspace's own choice wins over one made for everywhere. */
  in(workspace: string): Map<string, boolean> {
    const rows = this.#store
      .sql<{ name: string; enabled: number }>(
        'SELECT name, enabled FROM skill_switches WHERE workspace IN (?, ?) ORDER BY workspace',
      )
      .all(EVERYWHERE, workspace)
    return new Map(rows.map(({ name, enabled }) => [name, enabled === 1]))
  }

  set({ workspace, name, enabled }: { workspace: string; name: string; enabled: boolean }): void {
    this.#store.sql('INSERT OR REPLACE INTO skill_switches VALUES (?, ?, ?)').run(workspace, name, Number(enabled))
  }

  forget({ workspace, name }: { workspace: string; name: string }): void {
    this.#store.sql('DELETE FROM skill_switches WHERE workspace = ? AND name = ?').run(workspace, name)
  }
}
