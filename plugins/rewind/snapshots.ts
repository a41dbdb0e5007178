import { existsSync, mkdtempSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { asFields, createRepository, type Git, privateGit } from '../../kit/git.ts'
import { type Change, setEntries } from '../../kit/git-trees.ts'
import { DscodeError } from '../../lib/errors.ts'
import { Presence } from '../../lib/presence.ts'
import { counted } from '../../lib/words.ts'
import type { Session } from '../sessions/api.ts'
import { hiddenFrom, type StoredSession, writableFolders } from './coverage.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { folderCheck, sizeOf } from './disk.ts'
import { type IndexEntry, readIndex } from './index-file.ts'
import { repositoryOf, sweepLock } from './places.ts'

export interface Trees {
  before: string
  after: string
}

interface SizedFile {
  path: string
  size: number
}

const MAX_DIFF_CHARACTERS = 1_000_000
/** From here on, one pack is much quicker to write than a file for each object. */
const PACK_FROM = 200
/** Files are copied in batches, each twice the last up to these, so that a scan that is stopped has not been in vain. */
const MAX_BATCH = { files: 6400, bytes: 32_000_000 }
/** Copying this much takes long enough for the user to wonder. */
const SLOW_FROM = { files: 5000, bytes: 200_000_000 }

/** A workspace's snapshots: a git repository of dscode's own, which all its sessions share. */
export class Snapshots {
  readonly root: string
  readonly folder: string
  readonly maxFileBytes: number
  readonly git: Git
  readonly isHidden: (path: string) => boolean
  /** How much has been stored through this object. */
  copiedBytes = 0
  readonly #deps: Dependencies
  readonly #session: Session | StoredSession
  readonly #signal: AbortSignal | undefined

  constructor(deps: Dependencies, session: Session | StoredSession, signal?: AbortSignal) {
    this.root = session.cwd
    this.folder = repositoryOf(deps.host.home, this.root)
    this.maxFileBytes = deps.config.maxFileBytes
    this.isHidden = hiddenFrom(deps, session)
    this.#deps = deps
    this.#session = session
    this.#signal = signal
    // Git needs a folder to run in, and a stored session's may be gone.
    this.git = this.gitOn('coverage' in session && !existsSync(this.root) ? { workTree: this.folder } : {})
  }

  gitOn(options: { gitDir?: string; workTree?: string; signal?: undefined }): Git {
    const writable = [this.root, ...writableFolders(this.#deps, this.#session)]
    const usual = { gitDir: this.folder, workTree: this.root, signal: this.#signal }
    return privateGit({ processes: this.#deps.processes, writable, ...usual, ...options })
  }

  /** Stores these files as they are now, whether ignored or not. `leftOut` are there, but cannot be stored. */
  takeOnly(paths: string[]): Promise<{ files: Map<string, IndexEntry>; leftOut: string[] }> {
    return this.inScratch(async scratch => {
      const index = join(scratch, 'index')
      const { files, leftOut } = this.measure(paths)
      await this.store(files, { index })
      return { files: new Map(readIndex(index).map(entry => [entry.path, entry])), leftOut }
    })
  }

  /** Which of these paths are files that can be stored, and which are files that cannot. */
  measure(paths: Iterable<string>): { files: SizedFile[]; leftOut: string[] } {
    const { maxTotalBytes } = this.#deps.config
    const liesInFolders = folderCheck(this.root)
    const [files, leftOut]: [SizedFile[], string[]] = [[], []]
    let total = 0
    for (const path of paths) {
      const size = liesInFolders(path) ? sizeOf(`${this.root}/${path}`) : undefined
      if (size === undefined) continue
      if (size > this.maxFileBytes || this.isHidden(path)) leftOut.push(path)
      else {
        files.push({ path, size })
        total += size
      }
      if (total <= maxTotalBytes) continue
      const hint = 'Add large folders to .gitignore, or raise rewind.maxTotalBytes.'
      throw new DscodeError('SNAPSHOT_TOO_LARGE', { message: `The files exceed ${maxTotalBytes} bytes.`, hint })
    }
    return { files, leftOut }
  }

  /** Copies files, and puts them in an index. */
  async store(files: SizedFile[], { index, afterBatch }: { index: string; afterBatch?: () => void }): Promise<void> {
    if ('notify' in this.#session && (files.length >= SLOW_FROM.files || sizeOfAll(files) >= SLOW_FROM.bytes)) {
      const text = `Saving ${counted(files.length, 'file')} for /rewind. Later snapshots copy only what has changed.`
      this.#session.notify({ text, actor: ACTOR })
    }
    // A batch is never stopped, since git would leave its half-written pack behind.
    const git = this.gitOn({ signal: undefined })
    for (const batch of batchesOf(files)) {
      const config = { 'core.compression': '1', ...(batch.length >= PACK_FROM && { 'core.bigFileThreshold': '1' }) }
      const args = ['update-index', '-z', '--add', '--remove', '--replace', '--stdin']
      await git(args, { index, config, input: asFields(batch.map(({ path }) => path)) })
      this.copiedBytes += sizeOfAll(batch)
      afterBatch?.()
      this.#signal?.throwIfAborted()
    }
  }

  /** Two trees that hold just the changed files. */
  treesOf(changes: Change[]): Promise<Trees> {
    return this.inScratch(async scratch => {
      const side = async (key: keyof Trees): Promise<string> => {
        const index = join(scratch, key)
        await setEntries(
          this.git,
          index,
          changes.map(change => [change.path, change[key]]),
        )
        return (await this.git(['write-tree'], { index })).trim()
      }
      const [before, after] = await Promise.all([side('before'), side('after')])
      return { before, after }
    })
  }

  async diff(changes: Change[], { findsRenames = false } = {}): Promise<string> {
    const { before, after } = await this.treesOf(changes)
    const args = ['diff-tree', '-r', '-p', findsRenames ? '--find-renames' : '--no-renames', before, after]
    const diff = await this.git(args, { maxCharacters: MAX_DIFF_CHARACTERS })
    const note = diff.length < MAX_DIFF_CHARACTERS ? '' : '\n[The rest of the diff is too long to show.]\n'
    return this.#deps.secrets.mask(diff) + note
  }

  /** Keeps trees from being pruned until their session goes, or a limit is reached. */
  async keep(trees: Trees): Promise<void> {
    const { id, position } = this.#session
    const lines = Object.entries(trees).map(
      ([side, tree]) => `update refs/sessions/${id}/${position}-${side} ${tree}\n`,
    )
    await this.git(['update-ref', '--stdin'], { input: lines.join('') })
  }

  /** The folder also tells a sweep that there may be objects which nothing names yet. */
  async inScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
    const presence = new Presence(this.#deps.host.home)
    const isSwept = (): boolean => presence.isAlive(sweepLock(this.folder))
    for (;;) {
      while (isSwept()) await sleep(50, undefined, { signal: this.#signal })
      createRepository(this.folder)
      const scratch = mkdtempSync(join(this.folder, 'scratch-'))
      try {
        // A sweep takes its lock and then looks for such folders, so one of the two always sees the other.
        if (!isSwept()) return await work(scratch)
      } finally {
        await rm(scratch, { recursive: true, force: true })
      }
    }
  }
}

function* batchesOf(files: SizedFile[]): Iterable<SizedFile[]> {
  let [batch, bytes, limit]: [SizedFile[], number, number] = [[], 0, PACK_FROM]
  for (const file of files) {
    bytes += file.size
    if (batch.push(file) < limit && bytes < MAX_BATCH.bytes) continue
    yield batch
    ;[batch, bytes, limit] = [[], 0, Math.min(limit * 2, MAX_BATCH.files)]
  }
  if (batch.length > 0) yield batch
}

function sizeOfAll(files: SizedFile[]): number {
  return files.reduce((total, { size }) => total + size, 0)
}
