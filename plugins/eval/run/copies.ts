import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { ALWAYS_REBUILT, asFields, fieldsOf, privateGit } from '../../../kit/git.ts'
import { discard, manifests } from '../../../kit/worktree-store.ts'
import { childrenOf, entryAt } from '../../../lib/entries.ts'
import { trialsFolder } from '../../../lib/home.ts'
import { isInside, realPath } from '../../../lib/real-path.ts'
import { removeTree } from '../../../lib/remove-tree.ts'
import type { Task } from '../model.ts'
import type { EvalContext } from './flags.ts'

export interface Copy {
  /** Holds the workspace, and files that the agent must not reach. */
  folder: string
  workspace: string
}

/** The workspaces of trials. They lie in dscode's home, which every sandbox and file tool hides, so none sees another. */
export class Copies {
  readonly #services: EvalContext['services']
  readonly #home: string
  readonly #root: string

  constructor({ host, services }: EvalContext) {
    this.#services = services
    this.#home = host.home
    this.#root = trialsFolder(realPath(host.home))
  }

  /** Removes those of evaluations that were killed. */
  async sweep(): Promise<void> {
    for (const { name } of childrenOf(this.#root)) {
      const [hostId = ''] = name.split('.')
      if (!this.#services.store.isHostAlive(hostId)) await this.remove(join(this.#root, name))
    }
  }

  create({ id }: Task): Copy {
    mkdirSync(this.#root, { recursive: true, mode: 0o700 })
    const folder = mkdtempSync(join(this.#root, `${this.#services.store.hostId}.`))
    // Some builds take their project's name from its folder.
    const workspace = join(folder, basename(id))
    mkdirSync(workspace)
    return { folder, workspace }
  }

  /** Without a repository of its own, a workspace would belong to any that holds dscode's home. */
  async commitStart({ workspace }: Copy): Promise<void> {
    const gitDir = join(workspace, '.git')
    if (entryAt(gitDir)) return
    const git = privateGit({ processes: this.#services.processes, gitDir, workTree: workspace, writable: [] })
    await git(['init', '--quiet', '--template='])
    writeFileSync(join(gitDir, 'info/exclude'), `${ALWAYS_REBUILT.join('\n')}\n`)
    const files = fieldsOf(await git(['ls-files', '-z', '--others', '--exclude-standard']))
    await git(['update-index', '--add', '-z', '--stdin'], {
      input: asFields(files.filter(file => !file.endsWith('/'))),
    })
    const config = { 'user.name': 'dscode', 'user.email': 'dscode@localhost' }
    const commit = await git(['commit-tree', '-m', 'Start', (await git(['write-tree'])).trim()], { config })
    await git(['update-ref', 'HEAD', commit.trim()], { config })
    rmSync(join(gitDir, 'info/attributes'))
  }

  /** With all that the home holds for it, but for its sessions. */
  async remove(folder: string): Promise<void> {
    const { sessions, sandbox, rewind, history } = this.#services
    const own = childrenOf(folder).flatMap(({ name }) => sessions.list({ workspace: join(folder, name) }))
    // Attempts and sub-agents may have worked in copies of their own.
    const family = sessions.list({ ids: own.flatMap(({ id }) => sessions.family(id)) })
    for (const workspace of new Set(family.map(({ workspace }) => workspace))) {
      if (!isInside(realPath(this.#home), workspace)) continue
      await sandbox.forgetWorkspace?.(workspace)
      await rewind.forgetWorkspace?.(workspace)
    }
    for (const worktree of manifests(this.#home)) {
      if (isInside(folder, worktree.project)) await discard(this.#home, history, worktree)
    }
    removeTree(folder)
  }
}
