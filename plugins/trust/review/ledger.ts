import { dirname, relative } from 'node:path'
import type { HostService } from '../../../host/api.ts'
import { isInside, realOrGiven } from '../../../lib/real-path.ts'
import { ownGitFoldersOf, topOf } from '../../../lib/repository.ts'
import type { Store } from '../../store/api.ts'
import { ABSENT, type Text } from './texts.ts'

/** A file's name in the ledger, which is the same in every worktree of its repository. */
export interface Location {
  file: string
  /** The git folder that the worktrees share. Empty outside a repository. */
  repository: string
  /** From the top of the working tree. Outside a repository, absolute. */
  path: string
}

export interface Unreviewed extends Location {
  hash: string
  /** The hash of the text that stays in force. */
  accepted: string
  /** It may stay on disk: the user has said so, or has restored it. */
  isKept: number
}

const COLUMNS = 'file, repository, path, hash, accepted, is_kept AS isKept'
const IS_AT = '(repository = :repository AND path = :path OR file = :file)'

/** The stored side of review: each watched file as last seen, and the texts known to be unreviewed or accepted. */
export class Ledger {
  readonly #store: Store
  readonly #host: HostService

  constructor(store: Store, host: HostService) {
    this.#store = store
    this.#host = host
  }

  locate(file: string): Location {
    const top = topOf(dirname(file))
    return { file, repository: top ? this.repositoryAt(top) : '', path: top ? relative(top, file) : file }
  }

  /** A sub-agent's worktree is a repository of its own in dscode's home, and stands for the project. */
  repositoryAt(top: string): string {
    const project = isInside(realOrGiven(this.#host.home), top) ? (topOf(this.#host.workspace) ?? top) : top
    return ownGitFoldersOf(project)?.common ?? `${project}/.git`
  }

  /** The hash that each watched file under a folder had when it was last seen. */
  lastSeen(root: string): Map<string, string> {
    const query = 'SELECT file, hash FROM review_files WHERE file > ? AND file < ?'
    const rows = this.#store.sql<{ file: string; hash: string }>(query).all(...rangeUnder(root))
    return new Map(rows.map(({ file, hash }) => [file, hash]))
  }

  lastHashOf(file: string): string {
    return this.#store.sql<string>('SELECT hash FROM review_files WHERE file = ?').pluck().get(file) ?? ABSENT
  }

  see(file: string, text: Text): void {
    const { hash } = text
    if (hash === ABSENT) this.#store.sql('DELETE FROM review_files WHERE file = ?').run(file)
    else this.#store.sql('INSERT OR REPLACE INTO review_files VALUES (?, ?)').run(file, hash)
    this.keepBytes(text)
  }

  /** Not those of a skill's images and the like, which nobody obeys. */
  keepBytes({ hash, bytes }: Text): void {
    if (bytes && !bytes.includes(0))
      this.#store.sql('INSERT OR IGNORE INTO review_texts VALUES (?, ?)').run(hash, bytes)
  }

  bytesOf(hash: string): Buffer | undefined {
    return this.#store.sql<Buffer>('SELECT bytes FROM review_texts WHERE hash = ?').pluck().get(hash)
  }

  dropUnusedTexts(): void {
    const used = 'SELECT hash FROM review_files UNION SELECT accepted FROM review_unreviewed'
    this.#store.sql(`DELETE FROM review_texts WHERE hash NOT IN (${used})`).run()
  }

  forgetFolder(folder: string): void {
    const range = rangeUnder(folder)
    this.#store.transaction(() => {
      for (const table of ['review_files', 'review_accepted', 'review_unreviewed']) {
        this.#store.sql(`DELETE FROM ${table} WHERE file > ? AND file < ?`).run(...range)
      }
      this.#store.sql('DELETE FROM review_exposures WHERE root = ? OR root > ? AND root < ?').run(folder, ...range)
      this.dropUnusedTexts()
    })
  }

  get hasUnreviewed(): boolean {
    return this.#store.sql('SELECT 1 FROM review_unreviewed').get() !== undefined
  }

  isAccepted(location: Location, hash: string): boolean {
    const query = `SELECT 1 FROM review_accepted WHERE hash = :hash AND ${IS_AT}`
    return this.#store.sql(query).get({ ...namesOf(location), hash }) !== undefined
  }

  /** The record of a text that is unreviewed here. A text that was new to the repository is so under any name. */
  find(location: Location, hash: string): Unreviewed | undefined {
    const query = `SELECT ${COLUMNS} FROM review_unreviewed WHERE hash = :hash AND ${IS_AT}`
    const own = this.#store.sql<Unreviewed>(query).get({ ...namesOf(location), hash })
    if (own || !location.repository) return own
    const elsewhere = 'SELECT 1 FROM review_unreviewed WHERE repository = ? AND hash = ? AND is_new'
    if (!this.#store.sql(elsewhere).get(location.repository, hash) || this.isAccepted(location, hash)) return undefined
    this.markUnreviewed(location, { hash, accepted: ABSENT, isNew: true })
    return this.find(location, hash)
  }

  /** The hash of the text that is obeyed while a file holds this one. */
  inForce(location: Location, hash: string): string {
    return this.find(location, hash)?.accepted ?? hash
  }

  /** Of a folder's repository, and of all that lies under the folder. */
  unreviewedAround(folder: string): Unreviewed[] {
    const top = topOf(folder)
    const query = `SELECT ${COLUMNS} FROM review_unreviewed WHERE repository = ? OR file > ? AND file < ?`
    return this.#store.sql<Unreviewed>(query).all(top ? this.repositoryAt(top) : null, ...rangeUnder(top ?? folder))
  }

  markUnreviewed(location: Location, text: { hash: string; accepted: string; isNew: boolean }): void {
    const statement = `INSERT INTO review_unreviewed VALUES (:repository, :path, :hash, :file, :accepted, :isNew, 0)
      ON CONFLICT DO UPDATE SET accepted = excluded.accepted, file = excluded.file`
    this.#store.sql(statement).run({ ...namesOf(location), ...text, isNew: Number(text.isNew) })
  }

  markKept(location: Location, hash: string, isKept = true): void {
    const statement = `UPDATE review_unreviewed SET is_kept = :isKept WHERE hash = :hash AND ${IS_AT}`
    this.#store.sql(statement).run({ ...namesOf(location), hash, isKept: Number(isKept) })
  }

  /** That a file was once missing is not remembered, or any later deletion would pass. */
  markAccepted(location: Location, hash: string): void {
    const values = { ...namesOf(location), hash }
    this.#store.sql(`DELETE FROM review_unreviewed WHERE hash = :hash AND ${IS_AT}`).run(values)
    if (hash === ABSENT) return
    this.#store.sql('INSERT OR IGNORE INTO review_accepted VALUES (:repository, :path, :hash, :file)').run(values)
  }
}

function namesOf({ file, repository, path }: Location): Location {
  return { file, repository, path }
}

/** In order of bytes, `0` comes right after the slash. */
function rangeUnder(folder: string): [string, string] {
  return [`${folder}/`, `${folder}0`]
}
