import { mkdirSync, mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import type { Services } from '../host/api.ts'
import { childrenOf } from '../lib/entries.ts'
import { isInside, realPath } from '../lib/real-path.ts'
import { removeTree } from '../lib/remove-tree.ts'
import type {} from '../plugins/history/api.ts'
import type {} from '../plugins/rewind/api.ts'
import type {} from '../plugins/sandbox/api.ts'
import type {} from '../plugins/trust/api.ts'
import { discard, manifests } from './worktree-store.ts'

export interface Copy {
  /** Holds the workspace, and files that the agent must not reach. */
  folder: string
  workspace: string
}

export interface ThrowawayOptions {
  home: string
  services: Pick<Services, 'store' | 'sessions' | 'history' | 'sandbox' | 'rewind'> &
    Partial<Pick<Services, 'textReview'>>
  /** A real path inside the home. */
  root: string
  keepsSessions: boolean
}

/** Workspaces for one run each. They lie in dscode's home, which every sandbox and file tool hides, so none sees another. */
export class Throwaways {
  readonly #options: ThrowawayOptions

  constructor(options: ThrowawayOptions) {
    this.#options = options
  }

  /** Removes those of processes that were killed. */
  async sweep(): Promise<void> {
    const { root, services } = this.#options
    for (const { name } of childrenOf(root)) {
      const [hostId = ''] = name.split('.')
      if (!services.store.isHostAlive(hostId)) await this.remove(join(root, name))
    }
  }

  /** The workspace gets that name, since some builds take their project's from its folder. */
  create(name: string): Copy {
    const { root, services } = this.#options
    mkdirSync(root, { recursive: true, mode: 0o700 })
    const folder = mkdtempSync(join(root, `${services.store.hostId}.`))
    const workspace = join(folder, name)
    mkdirSync(workspace)
    return { folder, workspace }
  }

  /** With all that the home holds for it. The folder goes last, so that the next sweep finishes what is cut short. */
  async remove(folder: string): Promise<void> {
    const { home, services, keepsSessions } = this.#options
    const { sessions, sandbox, rewind, history, textReview } = services
    const used = sessions.workspaces().filter(workspace => isInside(folder, workspace))
    const own = used.flatMap(workspace => sessions.list({ workspace }))
    // Attempts and sub-agents may have worked in copies of their own.
    const family = sessions.list({ ids: own.flatMap(({ id }) => sessions.family(id)) })
    for (const workspace of new Set(family.map(({ workspace }) => workspace))) {
      if (!isInside(realPath(home), workspace)) continue
      await sandbox.forgetWorkspace?.(workspace)
      await rewind.forgetWorkspace?.(workspace)
      if (!isInside(folder, workspace)) await textReview?.forgetFolder?.(workspace)
    }
    for (const worktree of manifests(home)) {
      if (isInside(folder, worktree.project)) await discard(home, history, worktree)
    }
    await textReview?.forgetFolder?.(folder)
    if (!keepsSessions) for (const { id, parentId } of own) if (!parentId) await history.delete({ id })
    removeTree(folder)
  }
}
