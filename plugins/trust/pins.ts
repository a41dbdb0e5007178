import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { HashedFile } from '../../lib/hashed-files.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import { mainTopOf, topOf } from '../../lib/repository.ts'
import type { Store } from '../store/api.ts'
import { REVIEW_TABLES } from './review/tables.ts'

const migrations = [
  // A pin without a hash is a file that a plugin asked for and the user has yet to confirm.
  `CREATE TABLE trusted_workspaces (path TEXT PRIMARY KEY, trusted_at INTEGER NOT NULL) STRICT;
   CREATE TABLE trust_pins (
     workspace TEXT NOT NULL,
     path TEXT NOT NULL,
     hash TEXT,
     text TEXT,
     is_config INTEGER NOT NULL DEFAULT 0,
     is_gone INTEGER NOT NULL DEFAULT 0,
     PRIMARY KEY (workspace, path)
   ) STRICT`,
  REVIEW_TABLES,
  // The pins that exist by now are 0.1.0's, which promised that any failure of a hook denies.
  'ALTER TABLE trust_pins ADD COLUMN is_early INTEGER NOT NULL DEFAULT 1',
]

/** The text is kept only to show a later change, so a very long one is not worth its room. */
const MAX_KEPT_BYTES = 1_000_000

/** The stored side of trust: workspaces, and the files that the user has accepted in each. */
export class Pins {
  readonly #store: Store

  constructor(store: Store) {
    store.migrate({ owner: 'trust', migrations })
    this.#store = store
  }

  isRecorded(workspace: string): boolean {
    return this.#store.sql('SELECT 1 FROM trusted_workspaces WHERE path = ?').get(workspace) !== undefined
  }

  /** The recorded folders whose trust covers a workspace: itself, its working tree, and the main one of a worktree. */
  covering(workspace: string): string[] {
    const top = topOf(workspace)
    // A repository of dotfiles says nothing about the folders that lie below it.
    const tops = [top, top && mainTopOf(top)].filter(folder => folder && !isInside(folder, userHome())) as string[]
    return [...new Set([workspace, ...tops])].filter(folder => this.isRecorded(folder))
  }

  isTrusted(workspace: string): boolean {
    return this.isRecorded(workspace) || this.covering(workspace).length > 0
  }

  workspaces(): { workspace: string; trustedAt: number }[] {
    const all = 'SELECT path AS workspace, trusted_at AS trustedAt FROM trusted_workspaces ORDER BY path'
    return this.#store.sql<{ workspace: string; trustedAt: number }>(all).all()
  }

  /** Records the workspace, if it is new, and pins the files. */
  accept(workspace: string, files: HashedFile[]): void {
    const pin = this.#store.sql(
      `INSERT INTO trust_pins (workspace, path, hash, text, is_early) VALUES (?, ?, ?, ?, 0)
       ON CONFLICT DO UPDATE SET hash = excluded.hash, text = excluded.text, is_early = 0`,
    )
    this.#store.transaction(() => {
      this.#store.sql('INSERT OR IGNORE INTO trusted_workspaces VALUES (?, ?)').run(workspace, Date.now())
      for (const { path, hash, bytes } of files) {
        pin.run(workspace, path, hash, bytes.length > MAX_KEPT_BYTES ? null : new TextDecoder().decode(bytes))
      }
    })
  }

  forget(workspace: string): boolean {
    return this.#store.transaction(() => {
      this.#store.sql('DELETE FROM trust_pins WHERE workspace = ?').run(workspace)
      return this.#store.sql('DELETE FROM trusted_workspaces WHERE path = ?').run(workspace).changes > 0
    })
  }

  unpinned(workspace: string, files: HashedFile[]): HashedFile[] {
    const matches = this.#store.sql('SELECT 1 FROM trust_pins WHERE workspace = ? AND path = ? AND hash = ?')
    const places = this.#placesOfPins(workspace)
    const isPinned = ({ path, hash }: HashedFile): boolean => places.some(place => matches.get(place, path, hash))
    return files.filter(file => !isPinned(file))
  }

  /** Whether a path's nearest pin is 0.1.0's. */
  isEarly(workspace: string, path: string): boolean {
    const pin = this.#store.sql<number>(
      'SELECT is_early FROM trust_pins WHERE workspace = ? AND path = ? AND hash IS NOT NULL',
    )
    return this.#placesOfPins(workspace).flatMap(place => pin.pluck().all(place, path))[0] === 1
  }

  /** A folder of a linked worktree also has the pins of the same folder in the main one. */
  #placesOfPins(workspace: string): string[] {
    const top = topOf(workspace)
    const main = top && mainTopOf(top)
    return [...this.covering(workspace), ...(main ? [join(main, relative(top, workspace))] : [])]
  }

  /** Which of these pinned files have been deleted since this was last asked. Their pins stay, in case they return. */
  newlyGone(workspace: string, paths: string[]): string[] {
    const pinned = this.#store.sql<{ path: string; wasGone: number }>(
      `SELECT path, is_gone AS wasGone FROM trust_pins
       WHERE workspace = ? AND hash IS NOT NULL AND (is_config OR path IN (SELECT value FROM json_each(?)))`,
    )
    const changed = pinned
      .all(workspace, JSON.stringify(paths))
      .filter(({ path, wasGone }) => existsSync(join(workspace, path)) === Boolean(wasGone))
    for (const { path, wasGone } of changed) {
      this.#store
        .sql('UPDATE trust_pins SET is_gone = ? WHERE workspace = ? AND path = ?')
        .run(1 - wasGone, workspace, path)
    }
    return changed.filter(({ wasGone }) => !wasGone).map(({ path }) => path)
  }

  textOf(workspace: string, path: string): string | undefined {
    const text = this.#store.sql<string | null>('SELECT text FROM trust_pins WHERE workspace = ? AND path = ?')
    return text.pluck().get(workspace, path) ?? undefined
  }

  /** Its own pin, or else the one that it inherits. */
  textFor(workspace: string, path: string): string | undefined {
    return this.#placesOfPins(workspace)
      .map(place => this.textOf(place, path))
      .find(text => text !== undefined)
  }

  /** Remembers a config file that a plugin reads, so that `trust add` can show it without running that plugin. */
  watch(workspace: string, path: string): void {
    this.#store
      .sql(
        'INSERT INTO trust_pins (workspace, path, is_config) VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET is_config = 1',
      )
      .run(workspace, path)
  }

  watched(workspace: string): string[] {
    return this.#store
      .sql<string>('SELECT path FROM trust_pins WHERE workspace = ? AND is_config')
      .pluck()
      .all(workspace)
  }
}
