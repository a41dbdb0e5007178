import { constants, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync } from 'node:fs'
import { copyFile, mkdir, mkdtemp, readlink, rm, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { ALWAYS_REBUILT, asFields, fieldsOf, type Git, privateGit } from '../../kit/git.ts'
import { changesBetween, unpack } from '../../kit/git-trees.ts'
import { messageOf } from '../../lib/errors.ts'
import { decodeNames, onDisk, shownName } from '../../lib/file-names.ts'
import type { Session } from '../sessions/api.ts'
import type { FileChange } from '../transactions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { borrow, createRepository, type Repository, repositoryOf } from './repository.ts'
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
  readonly #parent: Session
  readonly #manifest: Manifest
  readonly #folder: string
  readonly #root: string

  private constructor(deps: Dependencies, parent: Session, manifest: Manifest) {
    this.#deps = deps
    this.#parent = parent
    this.#manifest = manifest
    this.#folder = folderOf(deps.host.home, manifest.id)
    this.#root = treeOf(deps.host.home, manifest.id)
  }

  static find(deps: Dependencies, parent: Session, name: string): Worktree | undefined {
    const manifest = readManifest(deps.host.home, worktreeId(parent.id, name))
    return manifest && new Worktree(deps, parent, manifest)
  }

  /** It starts from the files as they are now, committed or not. */
  static async create(
    deps: Dependencies,
    options: { parent: Session; name: string; signal: AbortSignal },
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
    const worktree = new Worktree(deps, parent, manifest)
    try {
      await worktree.#fill(source, signal)
      writeManifest(deps.host.home, manifest)
      hold(deps.history, manifest)
    } catch (error) {
      await worktree.remove()
      throw error
    }
    return worktree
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

  /** The ignored files and folders that the child has made, but for those that a tool would make again. */
  async ignoredWork(): Promise<string[]> {
    const args = [
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      '--exclude-standard',
      '--directory',
      '--no-empty-directory',
    ]
    const paths = fieldsOf(await this.#git(this.#root)(args))
    return paths.filter(path => !ALWAYS_REBUILT.some(folder => `/${path}`.includes(`/${folder}`))).map(shownName)
  }

  async diff({ tree }: Changes): Promise<string> {
    const args = ['diff-tree', '-r', '-p', this.#manifest.base, tree]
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

  remove(): Promise<void> {
    return discard(this.#deps.host.home, this.#deps.history, this.#manifest)
  }

  /** Merges in an index of its own, so that what the project has gained meanwhile stays. Writes no file of the project. */
  async #merge({ tree, paths }: Changes, scratch: string): Promise<FileChange[]> {
    const { base, project } = this.#manifest
    const inProject = this.#git(project)
    const git: Git = (args, call) => inProject(args, { index: join(scratch, 'index'), ...call })
    await git(['read-tree', base])
    const present = await record(git, project, paths)
    let merged = tree
    if (present !== base) {
      const patch = join(scratch, 'changes.patch')
      await git(['diff-tree', '-r', '-p', '--binary', `--output=${patch}`, base, tree])
      await git(['apply', '--whitespace=nowarn', '--cached', '--3way', patch])
      merged = (await git(['write-tree'])).trim()
    }
    return unpack(git, { changes: await changesBetween(git, present, merged), root: project, scratch })
  }

  async #fill(source: Repository, signal: AbortSignal): Promise<void> {
    await rm(this.#folder, { recursive: true, force: true })
    mkdirSync(this.cwd, { recursive: true, mode: 0o700 })
    const inProject = this.#git(source.top)
    borrow(source, join(this.#folder, 'git'))
    createRepository(source, { gitDir: join(this.#root, '.git'), branch: this.#manifest.name })
    const index = join(this.#root, '.git/index')
    if (source.head) await inProject(['read-tree', source.head], { index })
    const isHidden = await this.#deps.permissions.hiddenFrom(this.#parent)
    const isFile = fileCheck(source.top)
    const paths = (await listFiles(inProject, index)).filter(path => isFile(path) && !isHidden(join(source.top, path)))
    for (const path of paths) {
      signal.throwIfAborted()
      await copyEntry(join(source.top, path), join(this.#root, path))
    }
    this.#manifest.base = await record(this.#git(this.#root), this.#root, paths)
  }

  #git(workTree: string): Git {
    const { processes, permissions } = this.#deps
    const writable = [this.#root, this.#manifest.project, ...permissions.paths(this.#parent).writable]
    return privateGit({ processes, gitDir: join(this.#folder, 'git'), workTree, writable })
  }
}

/** Brings dscode's index up to date with these paths, and returns its tree. */
async function record(git: Git, root: string, paths: string[]): Promise<string> {
  const isFile = fileCheck(root)
  const [present, gone] = [paths.filter(isFile), paths.filter(path => !isFile(path) && !path.endsWith('/'))]
  await git(['update-index', '-z', '--force-remove', '--stdin'], { input: asFields(gone) })
  await git(['update-index', '-z', '--add', '--replace', '--stdin'], { input: asFields(present) })
  return (await git(['write-tree'])).trim()
}

/** Those in the index, and all others that are not ignored. A nested repository is one entry that ends in a slash. */
async function listFiles(git: Git, index?: string): Promise<string[]> {
  return fieldsOf(await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { index }))
}

/** Whether a path is a file or a link that really lies under the root, with no link on the way to it. */
function fileCheck(root: string): (path: string) => boolean {
  return path => {
    const file = join(root, path)
    try {
      const entry = lstatSync(onDisk(file))
      const folder = decodeNames(realpathSync.native(onDisk(dirname(file)), 'buffer'))
      return (entry.isFile() || entry.isSymbolicLink()) && folder === dirname(file)
    } catch {
      return false
    }
  }
}

async function copyEntry(from: string, to: string): Promise<void> {
  await mkdir(onDisk(dirname(to)), { recursive: true })
  const [source, target] = [onDisk(from), onDisk(to)]
  if (lstatSync(source).isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target)
  else await copyFile(source, target, constants.COPYFILE_FICLONE)
}
