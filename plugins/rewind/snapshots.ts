import { existsSync, linkSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { asFields, fieldsOf, type Git, privateGit } from '../../lib/git.ts'
import { counted } from '../../lib/words.ts'
import type { Session } from '../sessions/api.ts'
import type { Transition } from './api.ts'
import { hiddenFrom, writableFolders } from './coverage.ts'
import { folderCheck, lineage, sizeOf } from './disk.ts'
import { ACTOR, type Parts } from './parts.ts'
import { hashOf, repositoryOf } from './places.ts'
import { outerIgnoreRules, usersIndex } from './users-git.ts'

/** A file as git has it, `MODE HASH`, or undefined where there is none. */
export type Version = string | undefined

export interface Change {
  path: string
  before: Version
  after: Version
}

export interface Snapshot {
  tree: string
  /** Files and folders that exist but are not in the tree. */
  leftOut: string[]
}

/** A private index, and `git ls-files` on it under the workspace's ignore rules. */
interface Scan {
  index: string
  list(...flags: string[]): Promise<string[]>
}

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'
const EMPTY_FILE = '100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391'
const MAX_DIFF_CHARACTERS = 1_000_000
/** From here on, one pack is much quicker to write than a file for each object. */
const PACK_FROM = 200
/** Copying this much takes long enough for the user to wonder. */
const SLOW_FROM = { files: 5000, bytes: 200_000_000 }

/** A workspace's snapshots: git trees in a repository of dscode's own, which all its sessions share. */
export class Snapshots {
  readonly root: string
  readonly isHidden: (path: string) => boolean
  readonly #parts: Parts
  readonly #session: Session
  readonly #folder: string
  readonly #git: Git

  constructor(parts: Parts, session: Session, signal?: AbortSignal) {
    this.root = session.cwd
    this.isHidden = hiddenFrom(parts, session)
    this.#parts = parts
    this.#session = session
    this.#folder = repositoryOf(parts.host.home, this.root)
    const writable = writableFolders(parts, session)
    this.#git = privateGit({ processes: parts.processes, gitDir: this.#folder, workTree: this.root, writable, signal })
  }

  /** Of the whole workspace. Only an `opening` one lets go of files that are now ignored, and lists what is. */
  take({ opening }: { opening: boolean }): Promise<Snapshot> {
    return this.#inScratch(async (index, scratch) => {
      // The shared index only spares hashing. Git replaces an index whole, so a link to it is a private copy.
      const shared = join(this.#folder, 'index')
      if (existsSync(shared)) linkSync(shared, index)
      const rules = join(scratch, 'ignore')
      const outerRules = `${outerIgnoreRules(this.root).join('\n')}\n`
      writeFileSync(rules, outerRules)
      const config = { 'core.excludesFile': rules }
      const list = async (...flags: string[]): Promise<string[]> =>
        fieldsOf(await this.#git(['ls-files', '-z', '--exclude-standard', ...flags], { index, config }))
      const scan = { index, list }

      const [stale, untracked, tracked] = await Promise.all([
        this.#git(['diff-files', '-z', '--name-only'], { index }).then(fieldsOf),
        list('--others'),
        opening ? this.#tracked() : [],
      ])
      const nested = await this.#enterRepositories(scan, untracked)
      // Checking every known file against the rules is the dearest part, so it waits until a rule has changed.
      const checked = join(this.#folder, `checked-${hashOf(outerRules)}`)
      if ([...stale, ...nested.files].some(path => basename(path) === '.gitignore')) rmSync(checked, { force: true })
      const mustCheck = opening && !existsSync(checked)
      const nowIgnored = mustCheck ? await list('--cached', '--ignored') : []
      const dropped = new Set(nowIgnored)
      const paths = [...stale.filter(path => !dropped.has(path)), ...nested.files]
      const skipped = await this.#store({ index, paths, known: stale, drop: [...nowIgnored, ...nested.placeholders] })
      const { tree, ignored } = opening
        ? await this.#openingTree(scan, tracked)
        : { tree: await this.#writeTree(index), ignored: [] }
      renameSync(index, shared)
      if (mustCheck) writeFileSync(checked, '')
      return { tree, leftOut: [...skipped, ...ignored] }
    })
  }

  /** Of just these paths, whether ignored or not. */
  takeOnly(paths: string[]): Promise<Snapshot> {
    return this.#inScratch(async index => {
      const leftOut = await this.#store({ index, paths })
      return { tree: await this.#writeTree(index), leftOut }
    })
  }

  treeOf(files: [path: string, version: Version][]): Promise<string> {
    return this.#inScratch(async index => {
      await this.#setEntries(index, files)
      return this.#writeTree(index)
    })
  }

  async changes({ before, after, except = [] }: Pick<Transition, 'before' | 'after'> & { except?: string[] }) {
    const fields = fieldsOf(await this.#git(['diff-tree', '-r', '-z', '--no-renames', before, after]))
    const skipped = new Set(except)
    const changes: Change[] = []
    for (let at = 0; at < fields.length; at += 2) {
      const [oldMode, newMode, oldHash, newHash] = (fields[at] ?? '').slice(1).split(' ')
      const path = fields[at + 1] ?? ''
      if (!skipped.has(path)) {
        changes.push({ path, before: version(oldMode, oldHash), after: version(newMode, newHash) })
      }
    }
    return changes
  }

  async diff({ before, after }: Pick<Transition, 'before' | 'after'>): Promise<string> {
    const diff = await this.#git(['diff-tree', '-r', '-p', before, after], { maxCharacters: MAX_DIFF_CHARACTERS })
    const note = diff.length < MAX_DIFF_CHARACTERS ? '' : '\n[The rest of the diff is too long to show.]\n'
    return this.#parts.secrets.mask(diff) + note
  }

  /** Keeps trees from being pruned for as long as the session exists. An undefined tree lets a name go. */
  async keep(trees: Record<string, string | undefined>): Promise<void> {
    const lines = Object.entries(trees).map(([name, tree]) => {
      const ref = `refs/sessions/${this.#session.id}/${name}`
      return tree ? `update ${ref} ${tree}\n` : `delete ${ref}\n`
    })
    await this.#git(['update-ref', '--stdin'], { input: lines.join('') })
  }

  /** Writes a tree's files to a folder that lasts while `use` runs. */
  unpack<T>(tree: string, use: (folder: string) => T): Promise<T> {
    return this.#inScratch(async (index, scratch) => {
      await this.#git(['read-tree', tree], { index })
      await this.#git(['checkout-index', '--all', `--prefix=${scratch}/files/`], { index })
      return use(join(scratch, 'files'))
    })
  }

  /** Also takes in the ignored files that the user's repository tracks, and lists what is still ignored after that. */
  async #openingTree({ index, list }: Scan, tracked: string[]): Promise<{ tree: string; ignored: string[] }> {
    const survey = async () => {
      const [tree, ignored] = await Promise.all([this.#writeTree(index), list('--others', '--ignored', '--directory')])
      return { tree, ignored: innermost(ignored) }
    }
    const first = await survey()
    const forced = within(tracked, first.ignored)
    if (forced.length === 0) return first
    await this.#store({ index, paths: forced })
    return survey()
  }

  /** What the user's repository tracks, which no ignore rule applies to. Its index is only read, and may be unreadable. */
  async #tracked(): Promise<string[]> {
    const { file, prefix = '' } = usersIndex(this.root) ?? {}
    if (!file) return []
    const paths = fieldsOf(await this.#git(['ls-files', '-z'], { index: file }).catch(() => ''))
    return paths
      .filter(path => path.startsWith(prefix) && !/(^|\/)\.\.(\/|$)/.test(path))
      .map(path => path.slice(prefix.length))
  }

  /** Git lists a nested repository as one folder, unless the index has a file in it. So each is given one. */
  async #enterRepositories({ index, list }: Scan, untracked: string[]) {
    const placeholders = new Set<string>()
    let files = untracked
    for (;;) {
      const found = files.filter(path => path.endsWith('/')).map(folder => `${folder}.dscode-placeholder`)
      if (found.every(path => placeholders.has(path))) return { files, placeholders }
      for (const path of found) placeholders.add(path)
      await this.#setEntries(
        index,
        found.map(path => [path, EMPTY_FILE]),
      )
      files = await list('--others')
    }
  }

  /** Brings `paths` up to date in an index that has the `known` ones. Returns those that it had to leave out. */
  async #store(options: { index: string; paths: string[]; known?: string[]; drop?: string[] }) {
    const { index, paths, known = [], drop = [] } = options
    const { maxFileBytes, maxTotalBytes } = this.#parts.config
    const isFolder = folderCheck(this.root)
    const stored = new Set<string>()
    const leftOut: string[] = []
    let total = 0
    for (const path of paths) {
      const size = lineage(path).slice(1).every(isFolder) ? sizeOf(join(this.root, path)) : undefined
      if (size === undefined) continue
      if (size > maxFileBytes || this.isHidden(path)) leftOut.push(path)
      else {
        stored.add(path)
        total += size
      }
      if (total <= maxTotalBytes) continue
      const hint = 'Add large folders to .gitignore, or raise rewind.maxTotalBytes.'
      throw new DscodeError('SNAPSHOT_TOO_LARGE', { message: `The files exceed ${maxTotalBytes} bytes.`, hint })
    }
    const gone = [...drop, ...known.filter(path => !stored.has(path))]
    if (gone.length > 0) {
      await this.#git(['update-index', '-z', '--force-remove', '--stdin'], { index, input: asFields(gone) })
    }
    if (stored.size >= SLOW_FROM.files || total >= SLOW_FROM.bytes) {
      const text = `Saving ${counted(stored.size, 'file')} for /rewind. Later snapshots copy only what has changed.`
      this.#session.notify({ text, actor: ACTOR })
    }
    if (stored.size > 0) {
      const config = { 'core.compression': '1', ...(stored.size >= PACK_FROM && { 'core.bigFileThreshold': '1' }) }
      const args = ['update-index', '-z', '--add', '--remove', '--replace', '--stdin']
      await this.#git(args, { index, config, input: asFields([...stored]) })
    }
    return leftOut
  }

  async #setEntries(index: string, files: [string, Version][]): Promise<void> {
    const input = asFields(files.filter(([, version]) => version).map(([path, version]) => `${version}\t${path}`))
    await this.#git(['update-index', '-z', '--index-info'], { index, input })
  }

  async #writeTree(index: string): Promise<string> {
    return (await this.#git(['write-tree'], { index })).trim()
  }

  async #inScratch<T>(work: (index: string, scratch: string) => Promise<T>): Promise<T> {
    const scratch = mkdtempSync(join(this.#folder, 'scratch-'))
    try {
      return await work(join(scratch, 'index'), scratch)
    } finally {
      await rm(scratch, { recursive: true, force: true })
    }
  }
}

/** Git also lists a folder that merely holds nothing but ignored files, just ahead of them. */
function innermost(sorted: string[]): string[] {
  return sorted
    .filter((path, at) => !(path.endsWith('/') && sorted[at + 1]?.startsWith(path)))
    .map(path => path.replace(/\/$/, ''))
}

/** Those of `paths` that are one of `places`, or lie in one. */
function within(paths: string[], places: string[]): string[] {
  const all = new Set(places)
  const tops = new Set(places.map(place => place.split('/', 1)[0]))
  return paths.filter(path => tops.has(path.split('/', 1)[0]) && lineage(path).some(place => all.has(place)))
}

function version(mode: string | undefined, hash: string | undefined): Version {
  return mode === '000000' ? undefined : `${mode} ${hash}`
}
