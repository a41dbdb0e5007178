import { appendFileSync, constants, existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs'
import { copyFile, mkdir, mkdtemp, readlink, rm, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import type { HostService, Services } from '../host/api.ts'
import { messageOf } from '../lib/errors.ts'
import { onDisk, shownName } from '../lib/file-names.ts'
import type { Session } from '../plugins/sessions/api.ts'
import type { FileChange } from '../plugins/transactions/api.ts'
import { borrow, createRepository, type Repository, repositoryOf } from './borrowed-repository.ts'
import { copyIgnored } from './copy-ignored.ts'
import { ALWAYS_REBUILT, fieldsOf, type Git, privateGit } from './git.ts'
import { fileCheck, mergeInto, record } from './git-merge.ts'
import { unpack } from './git-trees.ts'
import {
  discard,
  folderOf,
  hold,
  type Manifest,
  manifestFile,
  readManifest,
  treeOf,
  worktreeId,
  writeManifest,
} from './worktree-store.ts'

const MAX_DIFF_CHARACTERS = 1_000_000

interface Dependencies extends Pick<Services, 'processes' | 'transactions'> {
  host: HostService
  history?: Services['history'] | undefined
}

type SessionDependencies = Dependencies & Pick<Services, 'permissions'>

interface Filling {
  source: Repository
  signal: AbortSignal
  canBuild: boolean | undefined
  isHidden(path: string): boolean
}

export interface Changes {
  tree: string
  /** From the top of the repository. */
  paths: string[]
  /** It holds a nested repository, which no diff can carry. */
  hasRepositories: boolean
}

/**
 * A child's copy of the project. It has a `.git` for the child's commands, which dscode never opens, and beside it a
 * git folder of dscode's own, in which the changes are measured.
 */
export class Worktree {
  readonly #deps: Dependencies
  readonly #writable: () => string[]
  readonly #manifest: Manifest
  readonly #folder: string
  readonly #root: string
  #isBulky = false

  /** `writable` gives the other folders that commands can write to. */
  constructor(deps: Dependencies, manifest: Manifest, writable: () => string[] = () => []) {
    this.#deps = deps
    this.#writable = writable
    this.#manifest = manifest
    this.#folder = folderOf(deps.host.home, manifest.id)
    this.#root = treeOf(deps.host.home, manifest.id)
  }

  static find(deps: SessionDependencies, parent: Session, name: string): Worktree | undefined {
    const manifest = readManifest(deps.host.home, worktreeId(parent.id, name))
    return manifest && new Worktree(deps, manifest, () => deps.permissions.paths(parent).writable)
  }

  /** It starts from the files as they are now, committed or not. `canBuild` adds ignored files and submodules. */
  static async create(
    deps: SessionDependencies,
    options: { parent: Session; name: string; signal: AbortSignal; canBuild?: boolean; maker?: string },
  ): Promise<Worktree> {
    const { parent, name, signal } = options
    const source = repositoryOf(parent.cwd)
    if (!source || !deps.permissions.paths(parent).readable.includes(source.top)) {
      throw new Error(
        `${parent.cwd} is not in a git repository that this session can use, so it can have no worktree. Nothing was created.`,
      )
    }
    if (Worktree.find(deps, parent, name)) {
      throw new Error(`A worktree named "${name}" is left over. Choose another name.`)
    }
    const place = { project: source.top, subfolder: relative(source.top, parent.cwd) }
    const manifest = { id: worktreeId(parent.id, name), parentId: parent.id, name, ...place, base: '' }
    const worktree = new Worktree(deps, manifest, () => deps.permissions.paths(parent).writable)
    try {
      const filling = {
        source,
        signal,
        canBuild: options.canBuild,
        isHidden: await deps.permissions.hiddenFrom(parent),
      }
      await worktree.#fill(filling)
      // Before the bulk of it, so that what a crash leaves can be listed and discarded.
      writeManifest(deps.host.home, manifest)
      hold(deps.history, manifest, options.maker)
      if (options.canBuild) await worktree.#addTheRest(filling)
    } catch (error) {
      await worktree.remove()
      throw error
    }
    return worktree
  }

  get id(): string {
    return this.#manifest.id
  }

  /** The top of the repository that it is a copy of. */
  get project(): string {
    return this.#manifest.project
  }

  /** The top of the copy. */
  get root(): string {
    return this.#root
  }

  get cwd(): string {
    return join(this.#root, this.#manifest.subfolder)
  }

  /** The child has stored something in git, which may be on a branch or in a stash that its files do not show. */
  get hasCommits(): boolean {
    const objects = join(this.#root, '.git/objects')
    return existsSync(objects) && readdirSync(objects).some(name => name !== 'info')
  }

  async changes(): Promise<Changes> {
    const git = this.#git(this.#root)
    const listed = await listFiles(git)
    const tree = await record(git, this.#root, listed)
    const paths = fieldsOf(await git(['diff-tree', '-r', '-z', '--name-only', this.#manifest.base, tree]))
    return { tree, paths, hasRepositories: listed.some(path => path.endsWith('/')) }
  }

  /** A folder that is ignored whole is one entry, which ends in a slash. */
  async ignored(): Promise<string[]> {
    const which = ['--others', '--ignored', '--exclude-standard', '--directory', '--no-empty-directory']
    return fieldsOf(await this.#git(this.#root)(['ls-files', '-z', ...which]))
  }

  /** The ignored files and folders that the child has made, but for those that a tool would make again. */
  async ignoredWork(): Promise<string[]> {
    return (await this.ignored()).filter(path => !isRebuilt(path)).map(shownName)
  }

  /** Frees the room of the ignored files and folders that the project has too, or that a tool would make again. */
  async removeRebuildable(): Promise<void> {
    this.#isBulky = false
    for (const path of await this.ignored()) {
      if (!isRebuilt(path) && !existsSync(onDisk(join(this.project, path)))) continue
      await rm(onDisk(join(this.#root, path)), { recursive: true, force: true })
    }
  }

  /** Added and removed. A binary file counts as one. */
  async changedLines({ tree }: Changes): Promise<number> {
    const rows = fieldsOf(
      await this.#git(this.#root)(['diff-tree', '-r', '-z', '--numstat', this.#manifest.base, tree]),
    )
    const linesOf = ([added, removed]: string[]): number => (added === '-' ? 1 : Number(added) + Number(removed))
    return rows.reduce((sum, row) => sum + linesOf(row.split('\t')), 0)
  }

  async diff({ tree }: Changes, only: string[] = []): Promise<string> {
    const args = ['diff-tree', '-r', '-p', this.#manifest.base, tree, '--', ...only]
    const diff = await this.#git(this.#root)(args, { maxCharacters: MAX_DIFF_CHARACTERS })
    return diff.length < MAX_DIFF_CHARACTERS ? diff : `${diff}\n[The rest of the diff is too long to show.]\n`
  }

  targetsOf({ paths }: Changes): string[] {
    return paths.map(path => join(this.#manifest.project, shownName(path)))
  }

  /** All of the changes or none. Later ones are measured from here. */
  async apply(changes: Changes): Promise<void> {
    const { host, transactions } = this.#deps
    const { project, id } = this.#manifest
    const transaction = await transactions.begin()
    transaction.watch(changes.paths.map(path => join(project, path)))
    const scratch = await mkdtemp(join(this.#folder, 'merge-'))
    try {
      const files = await this.#merge(changes, scratch).catch(error => {
        const remedy = `Make the changes by hand from its diff. Its worktree is kept: ${this.cwd}`
        throw new Error(`The diff no longer fits the project, so nothing was changed. ${remedy}\n${messageOf(error)}`)
      })
      const manifest = Buffer.from(JSON.stringify({ ...this.#manifest, base: changes.tree }))
      files.push({ path: manifestFile(host.home, id), content: () => manifest })
      transaction.commit({ what: "the applying of a sub-agent's changes", changes: files, tidyBelow: project })
      this.#manifest.base = changes.tree
    } finally {
      await rm(scratch, { recursive: true, force: true })
    }
  }

  /** The bulk goes first, so that one whose removal is cut short can still be listed and discarded. */
  async remove(): Promise<void> {
    if (this.#isBulky) await this.removeRebuildable().catch(() => {})
    await discard(this.#deps.host.home, this.#deps.history, this.#manifest)
  }

  async #merge({ tree }: Changes, scratch: string): Promise<FileChange[]> {
    const { base, project: root } = this.#manifest
    const git = this.#git(root)
    return unpack(git, { changes: await mergeInto(git, { base, tree, root, scratch }), root, scratch })
  }

  async #fill({ source, signal, canBuild, isHidden }: Filling): Promise<void> {
    await rm(this.#folder, { recursive: true, force: true })
    mkdirSync(this.cwd, { recursive: true, mode: 0o700 })
    const inProject = this.#git(source.top)
    borrow(source, join(this.#folder, 'git'))
    // Running the tests makes these, and they are no part of the work.
    if (canBuild) appendFileSync(join(this.#folder, 'git/info/exclude'), `${ALWAYS_REBUILT.join('\n')}\n`)
    createRepository(source, { gitDir: join(this.#root, '.git'), branch: this.#manifest.name })
    const index = join(this.#root, '.git/index')
    if (source.head) await inProject(['read-tree', source.head], { index })
    const isFile = fileCheck(source.top)
    const paths = (await listFiles(inProject, index)).filter(path => isFile(path) && !isHidden(join(source.top, path)))
    for (const path of paths) {
      signal.throwIfAborted()
      await copyEntry(join(source.top, path), join(this.#root, path))
    }
    this.#manifest.base = await record(this.#git(this.#root), this.#root, paths)
  }

  /** The files of submodules and nested repositories come without their `.git`, and so are measured like any others. */
  async #addTheRest({ source, signal, isHidden }: Filling): Promise<void> {
    this.#isBulky = true
    await copyIgnored({ from: source.top, to: this.#root, isHidden, signal })
    this.#manifest.base = (await this.changes()).tree
    writeManifest(this.#deps.host.home, this.#manifest)
  }

  #git(workTree: string): Git {
    const { processes } = this.#deps
    const writable = [this.#root, this.#manifest.project, ...this.#writable()]
    return privateGit({ processes, gitDir: join(this.#folder, 'git'), workTree, writable })
  }
}

function isRebuilt(path: string): boolean {
  return ALWAYS_REBUILT.some(folder => `/${path}`.includes(`/${folder}`))
}

/** Those in the index, and all others that are not ignored. A nested repository is one entry that ends in a slash. */
export async function listFiles(git: Git, index?: string): Promise<string[]> {
  return fieldsOf(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { index }))
}

async function copyEntry(from: string, to: string): Promise<void> {
  await mkdir(onDisk(dirname(to)), { recursive: true })
  const [source, target] = [onDisk(from), onDisk(to)]
  if (lstatSync(source).isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target)
  else await copyFile(source, target, constants.COPYFILE_FICLONE)
}
