// The user's repository already holds the clean tracked files, so a snapshot borrows those in place of copying them.
// Once a turn has changed such a file, its old bytes are taken for good.
import { linkSync, mkdirSync, writeFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { asFields, fieldsOf, type Git } from '../../kit/git.ts'
import { childrenOf, entryAt } from '../../lib/entries.ts'
import { onDisk } from '../../lib/file-names.ts'
import { isFolder, textOrNothing } from '../../lib/peek.ts'
import { replaceFile } from '../../lib/update-file.ts'
import { type IndexEntry, readIndex, writeIndex } from './index-file.ts'
import { hashOf } from './places.ts'
import type { Snapshots } from './snapshots.ts'
import { outerAttributes, type UsersRepository, usersRepositories } from './users-git.ts'

/** Only packs are few enough to link for each turn, so this many files that are in none are copied instead. */
const MAX_COPIED_LOOSE = 1000
const OBJECTS_PER_PROCESS = 5000
/** With these a file may differ from its blob, and yet have its size. */
const CONVERSIONS = ['filter', 'working-tree-encoding']

interface Sources {
  /** The object folders that are borrowed from. */
  lenders: string[]
  /** Their state when they last had all that the index needs. */
  checkedAt?: string
}

export class SharedObjects {
  readonly #snapshots: Snapshots
  readonly #file: string
  #sources: Sources
  /** Set by `seed`. */
  #seeded: UsersRepository[] | undefined

  constructor(snapshots: Snapshots) {
    this.#snapshots = snapshots
    this.#file = join(snapshots.folder, 'loan.json')
    this.#sources = JSON.parse(textOrNothing(this.#file) || '{ "lenders": [] }') as Sources
  }

  /** Makes a first index from the user's, whose `stat` data spares reading the files. `mustCopy` must follow. */
  seed(index: string): void {
    const all = usersRepositories(this.#snapshots.root)
    const lending = all.map(repository => ({ ...repository, entries: this.#lendable(repository) }))
    this.#seeded = lending.filter(({ entries }) => entries.length > 0)
    this.#save({ lenders: this.#seeded.map(({ objects }) => objects) })
    writeIndex(
      index,
      this.#seeded.flatMap(({ entries }) => entries),
    )
  }

  /** Links the lenders' packs into a folder, so that they outlast a turn that deletes or prunes the repository. */
  pin(folder: string): void {
    mkdirSync(join(folder, 'pack'), { recursive: true })
    for (const packs of this.#sources.lenders.map(lender => join(lender, 'pack'))) {
      for (const file of childrenOf(packs).filter(child => child.isFile() && /\.(pack|idx)$/.test(child.name))) {
        try {
          linkSync(join(packs, file.name), join(folder, 'pack', file.name))
        } catch {
          // On another disk. The bytes are then read from the repository itself.
        }
      }
    }
  }

  /** Whether the lenders are as they were when they last had all that the index needs. */
  get areChecked(): boolean {
    const { lenders, checkedAt } = this.#sources
    return lenders.length === 0 || stateOf(lenders) === checkedAt
  }

  /** The paths in the index that must be copied after all. Call `settle` once the shared index is rid of them. */
  async mustCopy(index: string, scratch: string): Promise<{ paths: string[]; settle(): void }> {
    if (this.areChecked) return { paths: [], settle() {} }
    const { lenders } = this.#sources
    const state = stateOf(lenders)
    const entries = this.#seeded?.flatMap(repository => repository.entries) ?? readIndex(index)
    const [sizes, ...converted] = await Promise.all([
      sizesOf(
        this.#snapshots.git,
        entries.map(({ hash }) => hash),
        lenders.filter(isFolder),
      ),
      ...(this.#seeded ?? []).map((repository, at) => this.#converted(repository, join(scratch, `attributes-${at}`))),
    ])
    // Converted line endings always show in the size.
    const unlike = entries.filter(({ size }, at) => sizes[at] !== size).map(({ path }) => path)
    return { paths: [...unlike, ...converted.flat()], settle: () => this.#save({ lenders, checkedAt: state }) }
  }

  /** Copies these blobs into dscode's own repository. Returns those that are nowhere any more. */
  async take(hashes: string[], pins: string): Promise<Set<string>> {
    const { git, folder } = this.#snapshots
    if (this.#sources.lenders.length === 0) return new Set()
    const alternates = [pins, ...this.#sources.lenders].filter(isFolder)
    const borrowed = await missingOf(git, hashes)
    const missing = new Set(await missingOf(git, borrowed, alternates))
    const found = borrowed.filter(hash => !missing.has(hash))
    if (found.length === 0) return missing
    mkdirSync(join(folder, 'objects/pack'), { recursive: true })
    await git(['pack-objects', '--quiet', '--window=0', join(folder, 'objects/pack/pack')], {
      input: asLines(found),
      alternates,
    })
    return missing
  }

  #save(sources: Sources): void {
    this.#sources = sources
    replaceFile(this.#file, JSON.stringify(sources))
  }

  #lendable({ entries, objects, writtenAt }: UsersRepository): IndexEntry[] {
    const { root, maxFileBytes } = this.#snapshots
    const usable = entries.filter(
      entry =>
        entry.isOrdinary &&
        (entry.mode === 0o100644 || entry.mode === 0o100755) &&
        entry.size <= maxFileBytes &&
        !isRacy(entry, { root, writtenAt }),
    )
    const loose = looseObjects(objects)
    const packed = loose.size > 0 ? usable.filter(({ hash }) => !loose.has(hash)) : usable
    return usable.length - packed.length > MAX_COPIED_LOOSE ? usable : packed
  }

  async #converted(repository: UsersRepository, gitDir: string): Promise<string[]> {
    const git = this.#snapshots.gitOn({ gitDir, workTree: repository.top })
    writeFileSync(join(gitDir, 'info/attributes'), outerAttributes(repository))
    const input = asFields(repository.entries.map(({ path }) => repository.fromTop(path)))
    const fields = fieldsOf(await git(['check-attr', '-z', '--all', '--stdin'], { input }))
    const isConverted = (at: number): boolean =>
      CONVERSIONS.includes(fields[at + 1] ?? '') && fields[at + 2] !== 'unset'
    return fields.filter((_, at) => at % 3 === 0 && isConverted(at)).map(repository.fromRoot)
  }
}

/** Git compares whole seconds, so it would miss a change in the second in which the user's index was written. */
function isRacy(entry: IndexEntry, { root, writtenAt }: { root: string; writtenAt: number }): boolean {
  if (entry.mtimeMs < writtenAt - (writtenAt % 1000)) return false
  const file = entryAt(onDisk(`${root}/${entry.path}`))
  return entry.mtimeMs >= writtenAt || file?.mtimeMs !== entry.mtimeMs || file.ctimeMs !== entry.ctimeMs
}

function looseObjects(objects: string): Set<string> {
  const folders = childrenOf(objects).filter(({ name }) => name.length === 2)
  return new Set(folders.flatMap(({ name }) => childrenOf(join(objects, name)).map(file => name + file.name)))
}

/** Changes whenever an object or a pack comes or goes. */
function stateOf(lenders: string[]): string {
  const folders = lenders.flatMap(lender => childrenOf(lender).map(({ name }) => join(lender, name)))
  return hashOf(folders.map(folder => `${folder} ${entryAt(folder)?.ctimeMs}`).join())
}

/** NaN for a blob that is not there. */
async function sizesOf(git: Git, hashes: string[], alternates?: string[]): Promise<number[]> {
  const share = Math.max(OBJECTS_PER_PROCESS, Math.ceil(hashes.length / availableParallelism()))
  const outputs: Promise<string>[] = []
  for (let at = 0; at < hashes.length; at += share) {
    const input = asLines(hashes.slice(at, at + share))
    outputs.push(git(['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input, alternates }))
  }
  return (await Promise.all(outputs)).join('').split('\n').slice(0, -1).map(Number)
}

export async function missingOf(git: Git, hashes: string[], alternates?: string[]): Promise<string[]> {
  const sizes = await sizesOf(git, hashes, alternates)
  return hashes.filter((_, at) => Number.isNaN(sizes[at]))
}

function asLines(lines: string[]): string {
  return `${lines.join('\n')}\n`
}
