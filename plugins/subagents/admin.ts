import type { AdminContext } from '../../kit/command-api.ts'
import { confirm } from '../../lib/confirm.ts'
import { codeOf, DscodeError, usageError } from '../../lib/errors.ts'
import { discard, manifests, releaseStaleHold, treeOf } from './worktree-store.ts'

type NoFlags = Record<never, never>

export function list({ host, print }: AdminContext<NoFlags, never>): void {
  const worktrees = manifests(host.home).map(({ id, name, parentId, project }) => {
    return { id, name, sessionId: parentId, project, path: treeOf(host.home, id) }
  })
  const entries = worktrees.map(
    ({ id, sessionId, project, path }) => `${id}\n  project  ${project}\n  session  ${sessionId}\n  files    ${path}`,
  )
  print({
    json: { worktrees },
    text: entries.join('\n') || 'No sub-agent has a worktree. For those of --worktree, run: git worktree list',
  })
}

export async function remove(context: AdminContext<NoFlags, 'history'>, { yes }: { yes?: boolean }): Promise<void> {
  const { host, services, positional, print } = context
  const id = positional('id')
  const manifest = manifests(host.home).find(manifest => manifest.id === id)
  if (!manifest) {
    await releaseStaleHold(services.history, id)
    throw usageError(`There is no worktree "${id}".`, 'See: dscode worktree list')
  }
  if (!yes && !(await confirm(`Delete the changes of ${id} for good?`))) {
    throw usageError('Nothing was discarded.', 'Add --yes to go ahead without a question.')
  }
  const session = await services.history.get(manifest.parentId).catch(error => {
    if (codeOf(error) !== 'SESSION_UNKNOWN') throw error
  })
  if (session?.state === 'working' || session?.state === 'waiting') {
    const message = `The session of ${id} is working, and may be using it.`
    throw new DscodeError('SESSION_BUSY', { message, hint: 'Stop it, or let it finish.', exitCode: 3 })
  }
  await discard(host.home, services.history, manifest)
  print({ json: { id, discarded: true }, text: `Discarded ${id}.` })
}
