// The user's own copy of a repository, and its remotes.
import { text } from 'node:stream/consumers'
import { type Git, pathOutside } from '../../../kit/git.ts'
import { withUsersGit } from '../../../kit/users-git.ts'
import { usageError } from '../../../lib/errors.ts'
import { type GitFolders, gitFoldersOf, topOf } from '../../../lib/repository.ts'
import type { Processes } from '../../processes/api.ts'
import { identityOf } from './repo-url.ts'

const GIT_MS = 20_000

export interface Remote {
  name: string
  /** As git would use it, so perhaps with a token. */
  url: string
  /** The branch there that the current one follows. */
  branch?: string
}

interface Surroundings {
  processes: Processes
  /** dscode's home. */
  home: string
  signal: AbortSignal
}

export class Checkout {
  readonly top: string
  readonly folders: GitFolders
  readonly #surroundings: Surroundings

  /** `hint` is for a folder that is in no repository. */
  constructor(folder: string, surroundings: Surroundings, hint: string) {
    const top = topOf(folder)
    const folders = top && gitFoldersOf(top)
    if (!folders) throw usageError(`${folder} is not in a git repository.`, hint)
    this.top = top
    this.folders = folders
    this.#surroundings = surroundings
  }

  withGit<T>(work: (git: Git, scratch: string) => Promise<T>): Promise<T> {
    return withUsersGit({ ...this.#surroundings, top: this.top, folders: this.folders }, work)
  }

  /** The one that the current branch follows, or else `origin`, or the only one. */
  async remote(): Promise<Remote | undefined> {
    const names = await this.#lines(['remote'])
    const [current] = await this.#lines(['symbolic-ref', '--quiet', '--short', 'HEAD'])
    const followed = current && (await this.setting(`branch.${current}.remote`))
    const name = [followed, 'origin', names.length === 1 && names[0]].find(name => name && names.includes(name))
    const [url] = name ? await this.#lines(['remote', 'get-url', '--', name]) : []
    if (!name || !url) return undefined
    const branch = name === followed ? await this.setting(`branch.${current}.merge`) : undefined
    return { name, url, branch: branch?.replace(/^refs\/heads\//, '') }
  }

  /** The remote that is this repository, by its URL as written or as `insteadOf` rewrites it. */
  async remoteAt(url: string): Promise<string | undefined> {
    for (const name of await this.#lines(['remote'])) {
      const written = await this.#lines(['config', '--get-all', `remote.${name}.url`])
      const urls = [...written, ...(await this.#lines(['remote', 'get-url', '--all', '--', name]))]
      if (urls.some(other => identityOf(other) === identityOf(url))) return name
    }
    return undefined
  }

  /** The commits that a repository's refs are at now. Asked from outside this one, whose config could name a program. */
  async tipsAt(url: string): Promise<{ hash: string; ref: string }[]> {
    const lines = await this.#lines(['ls-remote', '--', url], '/')
    return lines.map(line => line.split('\t')).map(([hash = '', ref = '']) => ({ hash, ref }))
  }

  async setting(key: string): Promise<string | undefined> {
    return (await this.#lines(['config', '--get', key]))[0]
  }

  /** None if git fails. In the repository, keep to reading the config, which runs no program. */
  async #lines(args: string[], cwd = this.top): Promise<string[]> {
    const { processes, signal } = this.#surroundings
    const git = await processes.start({
      argv: ['git', ...args],
      cwd,
      env: { ...processes.environment(), PATH: pathOutside([this.top]), GIT_TERMINAL_PROMPT: '0' },
      policy: 'host',
      signal: AbortSignal.any([signal, AbortSignal.timeout(GIT_MS)]),
    })
    git.stderr.resume()
    const output = await text(git.stdout)
    return (await git.exited).code === 0 ? output.split('\n').filter(Boolean) : []
  }
}

/** Undefined if this copy has no such commit. */
export function commitOf(git: Git, ref: string): Promise<string | undefined> {
  return git(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]).then(
    hash => hash.trim(),
    () => undefined,
  )
}
