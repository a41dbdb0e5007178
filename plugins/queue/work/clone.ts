import { constants, statSync, writeFileSync } from 'node:fs'
import { cp, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createRepository as createAgentsRepository } from '../../../kit/borrowed-repository.ts'
import { ALWAYS_REBUILT, fieldsOf, type Git, privateGit } from '../../../kit/git.ts'
import { record } from '../../../kit/git-merge.ts'
import type { Copy } from '../../../kit/throwaway.ts'
import { listFiles } from '../../../kit/worktree.ts'
import { childrenOf, entryAt, tryRealPath } from '../../../lib/entries.ts'
import { codeOf, DscodeError, messageOf } from '../../../lib/errors.ts'
import { shownName } from '../../../lib/file-names.ts'
import { textOrNothing } from '../../../lib/peek.ts'
import { firstFew } from '../../../lib/words.ts'
import type { Processes } from '../../processes/api.ts'
import { type RemoteGit, remoteGit } from './remote.ts'

/** Enough for `git log` to show how the project writes, and what changed lately. */
const DEPTH = 50
const TRANSFER_MINUTES = 15
const WEIGH_EVERY_MS = 500
/** About a million files. */
const MAX_LISTING = 120_000_000
/** What is held in memory. The queue has a limit of its own. */
const MAX_PATCH_MEGABYTES = 100
const MEGABYTE = 1_000_000

export interface CloneOptions {
  processes: Processes
  copy: Copy
  url: string
  env: Record<string, string>
  maxMegabytes: number
}

export interface Work {
  tree: string
  changedFiles: string[]
  /** Missing if nothing changed, or it is too large. */
  patch?: Buffer
  /** What the patch lacks, in sentences. */
  remarks: string[]
}

/**
 * A job's repository. The agent has a `.git` of its own, in which git never runs with the worker's rights. Beside it, out
 * of the agent's sight, is the one that fetches, measures the changes and pushes.
 */
export class Clone {
  base = ''
  readonly #options: CloneOptions
  readonly #root: string
  readonly #gitDir: string
  readonly #git: Git
  readonly #remote: RemoteGit
  #submodules: string[] = []

  constructor(options: CloneOptions) {
    const { processes, copy } = options
    this.#options = options
    this.#root = copy.workspace
    this.#gitDir = join(copy.folder, '.private.git')
    this.#git = privateGit({ processes, gitDir: this.#gitDir, workTree: this.#root, writable: [] })
    this.#remote = remoteGit({ ...options, gitDir: this.#gitDir })
    writeFileSync(join(this.#gitDir, 'info/exclude'), `${ALWAYS_REBUILT.join('\n')}\n`)
  }

  /** Returns what it has left out, in sentences. */
  async fill(commit: string, stop: AbortSignal): Promise<string[]> {
    const tooLarge = new AbortController()
    const weigh = (): void => {
      if (this.#isOverLimit(packedBytes(this.#gitDir))) tooLarge.abort(this.#tooLarge('history'))
    }
    const scales = setInterval(weigh, WEIGH_EVERY_MS)
    try {
      this.base = await inTime([stop, tooLarge.signal], signal => this.#fetch(commit, signal))
      weigh()
      tooLarge.signal.throwIfAborted()
      return await this.#checkOut()
    } catch (cause) {
      throw new DscodeError('CLONE_FAILED', {
        message: `The repository could not be cloned. ${messageOf(cause)}`,
        cause,
      })
    } finally {
      clearInterval(scales)
    }
  }

  /** Where the agent works. */
  folder(path = '.'): string {
    const folder = join(this.#root, path, '.').replace(/\/$/, '')
    if (tryRealPath(folder) === folder && entryAt(folder)?.isDirectory()) return folder
    throw new DscodeError('FOLDER_MISSING', { message: `The commit has no folder ${path}, or it lies behind a link.` })
  }

  /** The files as they now are, committed or not, against the base. */
  async work(): Promise<Work> {
    const listed = [...new Set([...(await listFiles(this.#git)), ...(await this.#addedByAgent())])]
    const submodules = new Set(this.#submodules)
    const isOurs = (path: string): boolean =>
      !submodules.has(path) && !this.#submodules.some(top => path.startsWith(`${top}/`))
    const tree = await record(this.#git, this.#root, listed.filter(isOurs))
    const changed = fieldsOf(await this.#git(['diff-tree', '-r', '-z', '--name-only', this.base, tree]))
    const filled = this.#submodules.filter(path => childrenOf(join(this.#root, path)).length > 0)
    const nested = [...listed.filter(path => path.endsWith('/')), ...filled].map(shownName)
    const remarks = nested.length > 0 ? [`The patch leaves out nested repositories: ${firstFew(nested)}.`] : []
    const work = { tree, changedFiles: changed.map(shownName), remarks }
    if (changed.length === 0) return work
    const file = join(this.#gitDir, 'changes.patch')
    await this.#git(['diff-tree', '-r', '-p', '--binary', '--full-index', `--output=${file}`, this.base, tree])
    if (statSync(file).size <= MAX_PATCH_MEGABYTES * MEGABYTE) return { ...work, patch: await readFile(file) }
    return { ...work, remarks: [...remarks, `The patch is left out, since it is over ${MAX_PATCH_MEGABYTES} MB.`] }
  }

  /** One commit on the base, in the name that the worker's git has, or else dscode's. */
  async commit(tree: string, message: string, stop: AbortSignal): Promise<string> {
    const setting = async (key: string, otherwise: string): Promise<string> =>
      this.#options.env[`GIT_AUTHOR_${key.toUpperCase()}`] ||
      this.#remote(['config', `--default=${otherwise}`, '--get', `user.${key}`], stop)
    const config = {
      'user.name': await setting('name', 'dscode'),
      'user.email': await setting('email', 'dscode@localhost'),
    }
    return (await this.#git(['commit-tree', '-p', this.base, tree], { input: message, config })).trim()
  }

  /** A lease on nothing makes the server itself refuse a branch that exists, however lately it was made. */
  async pushNew(commit: string, branch: string, stop: AbortSignal): Promise<void> {
    const ref = `refs/heads/${branch}`
    const only = ['--no-verify', '--no-follow-tags', '--recurse-submodules=no', `--force-with-lease=${ref}:`]
    await inTime([stop], signal =>
      this.#remote(['push', ...only, '--', this.#options.url, `${commit}:${ref}`], signal),
    ).catch(error => {
      throw /\(stale info\)/.test(messageOf(error))
        ? new Error('It exists already, and a worker moves no branch.')
        : error
    })
  }

  async #fetch(commit: string, signal: AbortSignal): Promise<string> {
    const fetch = (flags: string[], refs: string[]): Promise<string> =>
      this.#remote(
        ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...flags, '--', this.#options.url, ...refs],
        signal,
      )
    let name = 'FETCH_HEAD'
    try {
      await fetch([`--depth=${DEPTH}`], [commit])
    } catch (error) {
      // No server gives a commit by a short hash, an old one gives none by its hash, and a dumb one cuts no history.
      const isHash = /^[\da-f]{4,40}$/i.test(commit) && /find remote ref|unadvertised|shallow/.test(messageOf(error))
      if (codeOf(error) !== 'GIT_FAILED' || !(isHash || /support shallow/.test(messageOf(error)))) throw error
      await fetch([], isHash ? ['refs/heads/*:refs/remotes/origin/*', 'refs/tags/*:refs/tags/*'] : [commit])
      if (isHash) name = commit
    }
    const found = await this.#git(['rev-parse', '--verify', '--quiet', `${name}^{commit}`]).catch(() => {
      throw new Error(`It has no commit ${commit}. Push it first.`)
    })
    return found.trim()
  }

  async #checkOut(): Promise<string[]> {
    // A small pack can unfold to any size.
    const listing = await this.#git(['ls-tree', '-r', '-l', this.base], { maxCharacters: MAX_LISTING })
    let bytes = 0
    for (const [, size] of listing.matchAll(/^\d+ blob \w+ +(\d+)/gm)) bytes += Number(size)
    if (listing.length === MAX_LISTING || this.#isOverLimit(bytes)) throw this.#tooLarge('files')
    await this.#git(['read-tree', '--reset', '-u', this.base])
    await this.#createAgentsGit()
    if (/^160000 /m.test(listing)) {
      const entries = fieldsOf(await this.#git(['ls-files', '-z', '--stage'])).filter(entry =>
        entry.startsWith('160000 '),
      )
      this.#submodules = entries.map(entry => entry.slice(entry.indexOf('\t') + 1))
    }
    const attributes = [...listing.matchAll(/^100.*\t((?:.*\/)?\.gitattributes)$/gm)].map(([, path = '']) =>
      join(this.#root, path),
    )
    const usesLfs = attributes.some(file => textOrNothing(file).includes('filter=lfs'))
    return [
      ...(this.#submodules.length > 0
        ? [`Submodules were left out: ${firstFew(this.#submodules.map(shownName))}.`]
        : []),
      ...(usesLfs ? ['Git LFS files were left out: the agent saw their pointers.'] : []),
    ]
  }

  /** Copies, since through a hard link the agent could change what is measured and pushed. */
  async #createAgentsGit(): Promise<void> {
    const gitDir = join(this.#root, '.git')
    createAgentsRepository({ top: this.#root, common: this.#gitDir, head: undefined }, { gitDir, branch: 'work' })
    writeFileSync(join(gitDir, 'refs/heads/work'), `${this.base}\n`)
    for (const name of ['objects', 'index']) {
      await cp(join(this.#gitDir, name), join(gitDir, name), { recursive: true, mode: constants.COPYFILE_FICLONE })
    }
  }

  /** Ignore rules would hide a file that the agent has added by force. Only names are taken from its index. */
  async #addedByAgent(): Promise<string[]> {
    const index = join(this.#root, '.git/index')
    if (tryRealPath(index) !== index || !entryAt(index)?.isFile()) return []
    const ignored = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']
    const paths = fieldsOf(await this.#git(ignored, { index }).catch(() => ''))
    return paths.filter(path => !/^\/|(^|\/)(\.\.?|\.git)(\/|$)/i.test(path))
  }

  #isOverLimit(bytes: number): boolean {
    return bytes > this.#options.maxMegabytes * MEGABYTE
  }

  #tooLarge(what: string): Error {
    return new Error(`The size of its ${what} is over the worker's --max-clone-mb ${this.#options.maxMegabytes}.`)
  }
}

function packedBytes(gitDir: string): number {
  const folder = join(gitDir, 'objects/pack')
  return childrenOf(folder).reduce((sum, { name }) => sum + Number(entryAt(join(folder, name))?.size ?? 0), 0)
}

async function inTime<T>(stops: AbortSignal[], transfer: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const late = new AbortController()
  const timer = setTimeout(
    () => late.abort(new Error(`It took over ${TRANSFER_MINUTES} minutes.`)),
    TRANSFER_MINUTES * 60_000,
  )
  return transfer(AbortSignal.any([...stops, late.signal])).finally(() => clearTimeout(timer))
}
