// A snapshot of the whole workspace is a git index. Git replaces an index whole, so a link to one is a private copy.
import { existsSync, linkSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setImmediate as nextLoop } from 'node:timers/promises'
import { asFields, fieldsOf } from '../../kit/git.ts'
import { type Change, hashIn, setEntries } from '../../kit/git-trees.ts'
import { codeOf } from '../../lib/errors.ts'
import { lineage } from './disk.ts'
import { type IndexEntry, readIndex } from './index-file.ts'
import { hashOf, sharedIndex } from './places.ts'
import { hasSameEntries, indexStampOf, type Prepared, rulesOf, stampFolders } from './prepared.ts'
import { SharedObjects } from './shared-objects.ts'
import type { Snapshots } from './snapshots.ts'
import { outerIgnoreRules, usersRepositories } from './users-git.ts'

export interface Closing {
  changes: Change[]
  /** The inodes that the changed files had at the opening. */
  inodes: Set<number>
  /** Changed files whose old bytes were borrowed, and are gone. */
  lost: string[]
  /** Changed files whose new bytes cannot be stored. */
  tooLarge: string[]
}

interface Differences {
  /** Files of the index whose `stat` data has changed. */
  stale: string[]
  untracked: string[]
}

const EMPTY_FILE = '100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391'
/** So many files with new times are more likely copied or touched than changed, and hashing is quicker than storing. */
const REFRESH_FROM = 200
const LEFT_BY_SCANS = /^(index$|loan\.json$|checked-)/

/**
 * Brings the workspace's shared index up to date, and leaves a copy in the folder `turn`. Returns the
 * files and folders that exist but are not in it.
 */
export async function openingScan(snapshots: Snapshots, turn: string, prepared?: Prepared): Promise<string[]> {
  return (await recovering(snapshots, () => updateSharedIndex(snapshots, turn, prepared))).leftOut
}

/** The same ahead of time. Unless `isLate` by then, it notes what spares the opening its search for new files. */
export async function preparingScan(snapshots: Snapshots, isLate: () => boolean): Promise<Prepared | undefined> {
  const [startedAt, rules] = [Date.now(), rulesOf(snapshots.root)]
  const { leftOut, index } = await recovering(snapshots, () => updateSharedIndex(snapshots))
  const folders = isLate() ? undefined : stampFolders(snapshots.root, leftOut, startedAt)
  return folders && { leftOut, index, rules, folders }
}

async function recovering<T>(snapshots: Snapshots, scan: () => Promise<T>): Promise<T> {
  try {
    return await scan()
  } catch (error) {
    if (!(error instanceof SyntaxError || codeOf(error) === 'GIT_FAILED')) throw error
    // What earlier scans left only saves time, and a crash of the machine can damage it.
    for (const name of readdirSync(snapshots.folder).filter(name => LEFT_BY_SCANS.test(name))) {
      rmSync(join(snapshots.folder, name), { force: true })
    }
    return scan()
  }
}

/** The paths that may have changed since the opening. Nothing is stored. */
export function changedPaths(snapshots: Snapshots, turn: string): Promise<string[]> {
  return snapshots.inScratch(async scratch => {
    const { stale, untracked } = await changedSince(turn, new Scan(snapshots, scratch))
    return [...stale, ...untracked]
  })
}

function changedSince(turn: string, scan: Scan): Promise<Differences> {
  linkSync(join(turn, 'index'), scan.index)
  return scan.differences()
}

function updateSharedIndex(
  snapshots: Snapshots,
  turn?: string,
  prepared?: Prepared,
): Promise<Pick<Prepared, 'leftOut' | 'index'>> {
  return snapshots.inScratch(async scratch => {
    const scan = new Scan(snapshots, scratch)
    const sharedObjects = new SharedObjects(snapshots)
    const shared = sharedIndex(snapshots.folder)
    const isFirst = !existsSync(shared)
    if (isFirst) sharedObjects.seed(scan.index)
    else linkSync(shared, scan.index)
    if (turn) sharedObjects.pin(join(turn, 'objects'))
    const isAsPrepared = prepared && sharedObjects.areChecked && (await scan.findsAllAs(prepared))
    const leftOut = isAsPrepared ? prepared.leftOut : await scan.update(sharedObjects, { isFirst })
    if (turn) linkSync(scan.index, join(turn, 'index'))
    return { leftOut, index: indexStampOf(scan.index) }
  })
}

/** What has changed since the opening, among the paths that matter. Both versions of each are stored. */
export function closingScan(snapshots: Snapshots, turn: string, matters: (path: string) => boolean): Promise<Closing> {
  return snapshots.inScratch(async scratch => {
    const { stale, untracked } = await changedSince(turn, new Scan(snapshots, scratch))
    const paths = new Set([...stale, ...untracked].filter(path => matters(path) && !snapshots.isHidden(path)))
    if (paths.size === 0) return { changes: [], inodes: new Set<number>(), lost: [], tooLarge: [] }
    const old = stale.length > 0 ? readIndex(join(turn, 'index'), paths) : []
    const [now, missing] = await Promise.all([
      snapshots.takeOnly([...paths]),
      new SharedObjects(snapshots).take([...new Set(old.map(({ hash }) => hash))], join(turn, 'objects')),
    ])
    const changes = compare([...paths].sort(), new Map(old.map(entry => [entry.path, entry])), now.files)
    const isLost = ({ before }: Change): boolean => before !== undefined && missing.has(hashIn(before))
    return {
      changes: changes.filter(change => !isLost(change)),
      inodes: new Set(old.map(({ inode }) => inode)),
      lost: changes.filter(isLost).map(({ path }) => path),
      tooLarge: now.leftOut,
    }
  })
}

function compare(paths: string[], old: Map<string, IndexEntry>, now: Map<string, IndexEntry>): Change[] {
  return paths
    .map(path => ({ path, before: old.get(path)?.version, after: now.get(path)?.version }))
    .filter(({ before, after }) => before !== after)
}

/** A private index, and the workspace's ignore rules. */
class Scan {
  readonly index: string
  readonly #snapshots: Snapshots
  readonly #scratch: string
  readonly #outerRules: string
  readonly #placeholders = new Set<string>()
  #tracked: Set<string> | undefined

  constructor(snapshots: Snapshots, scratch: string) {
    this.index = join(scratch, 'index')
    this.#snapshots = snapshots
    this.#scratch = scratch
    this.#outerRules = `${outerIgnoreRules(snapshots.root).join('\n')}\n`
    writeFileSync(join(scratch, 'ignore'), this.#outerRules)
  }

  async differences(): Promise<Differences> {
    const [stale, others] = await Promise.all([this.#stale(), this.#list('--others')])
    if (stale.length < REFRESH_FROM) return { stale, untracked: await this.#enterRepositories(others) }
    await this.#snapshots.git(['update-index', '-q', '--refresh'], { index: this.index })
    return { stale: await this.#stale(), untracked: await this.#enterRepositories(others) }
  }

  async findsAllAs(prepared: Prepared): Promise<boolean> {
    const { root } = this.#snapshots
    // The folders are looked at while git looks at the files.
    const [stale, isSame] = await Promise.all([
      this.#stale(),
      nextLoop().then(() => hasSameEntries(prepared, { root, index: this.index })),
    ])
    return isSame && stale.length === 0
  }

  async update(sharedObjects: SharedObjects, { isFirst }: { isFirst: boolean }): Promise<string[]> {
    const [{ stale, untracked }, ignored, mustCopy] = await Promise.all([
      this.differences(),
      this.#ignored(),
      sharedObjects.mustCopy(this.index, this.#scratch),
    ])
    // Checking every known file against the rules is dear, so it waits until a rule has changed.
    const checked = join(this.#snapshots.folder, `checked-${hashOf(this.#outerRules)}`)
    if ([...stale, ...untracked].some(path => basename(path) === '.gitignore')) rmSync(checked, { force: true })
    const mustCheck = !existsSync(checked)
    const nowIgnored = new Set(mustCheck && !isFirst ? await this.#nowIgnored() : [])
    const wanted = new Set([...stale, ...mustCopy.paths, ...untracked].filter(path => !nowIgnored.has(path)))
    const { files, leftOut } = this.#snapshots.measure(wanted)
    const stored = new Set(files.map(({ path }) => path))
    const dropped = [
      ...nowIgnored,
      ...this.#placeholders,
      ...mustCopy.paths,
      ...stale.filter(path => !stored.has(path)),
    ]
    await this.#drop(dropped)
    this.#share()
    mustCopy.settle()
    if (mustCheck) writeFileSync(checked, '')
    await this.#snapshots.store(files, { index: this.index, afterBatch: () => this.#share() })
    const hasSamePaths = dropped.length + untracked.length === 0
    return [...leftOut, ...(await this.#lessTracked(hasSamePaths ? ignored : await this.#ignored()))]
  }

  /** Takes in the ignored files that the user's repository tracks, and lists what is still ignored after that. */
  async #lessTracked(ignored: string[]): Promise<string[]> {
    const { files } = this.#snapshots.measure(ignored.length > 0 ? within(this.#trackedByUser(), ignored) : [])
    if (files.length === 0) return ignored
    await this.#snapshots.store(files, { index: this.index, afterBatch: () => this.#share() })
    return this.#ignored()
  }

  async #ignored(): Promise<string[]> {
    return innermost(await this.#list('--others', '--ignored', '--directory'))
  }

  async #nowIgnored(): Promise<string[]> {
    return (await this.#list('--cached', '--ignored')).filter(path => !this.#trackedByUser().has(path))
  }

  /** No ignore rule applies to these. */
  #trackedByUser(): Set<string> {
    const entries = (): IndexEntry[] => usersRepositories(this.#snapshots.root).flatMap(({ entries }) => entries)
    this.#tracked ??= new Set(entries().map(({ path }) => path))
    return this.#tracked
  }

  /** Git lists a nested repository as one folder, unless the index has a file in it. So each is given one. */
  async #enterRepositories(others: string[]): Promise<string[]> {
    const found = others.filter(path => path.endsWith('/')).map(folder => `${folder}.dscode-placeholder`)
    if (found.every(path => this.#placeholders.has(path))) return others
    for (const path of found) this.#placeholders.add(path)
    await setEntries(
      this.#snapshots.git,
      this.index,
      found.map(path => [path, EMPTY_FILE]),
    )
    return this.#enterRepositories(await this.#list('--others'))
  }

  async #stale(): Promise<string[]> {
    return fieldsOf(await this.#snapshots.git(['diff-files', '-z', '--name-only'], { index: this.index }))
  }

  async #list(...flags: string[]): Promise<string[]> {
    const call = { index: this.index, config: { 'core.excludesFile': join(this.#scratch, 'ignore') } }
    return fieldsOf(await this.#snapshots.git(['ls-files', '-z', '--exclude-standard', ...flags], call))
  }

  async #drop(paths: string[]): Promise<void> {
    if (paths.length === 0) return
    await this.#snapshots.git(['update-index', '-z', '--force-remove', '--stdin'], {
      index: this.index,
      input: asFields(paths),
    })
  }

  /** Later scans, by any session, start from here. */
  #share(): void {
    const link = join(this.#scratch, 'shared')
    rmSync(link, { force: true })
    linkSync(this.index, link)
    renameSync(link, sharedIndex(this.#snapshots.folder))
  }
}

/** Git also lists a folder that merely holds nothing but ignored files, just ahead of them. */
function innermost(sorted: string[]): string[] {
  return sorted
    .filter((path, at) => !(path.endsWith('/') && sorted[at + 1]?.startsWith(path)))
    .map(path => path.replace(/\/$/, ''))
}

/** Those of `paths` that are one of `places`, or lie in one. */
function within(paths: Set<string>, places: string[]): string[] {
  const all = new Set(places)
  const tops = new Set(places.map(place => place.split('/', 1)[0]))
  return [...paths].filter(path => tops.has(path.split('/', 1)[0]) && lineage(path).some(place => all.has(place)))
}
