import type { AdminContext } from '../../kit/command-api.ts'
import { Worktree } from '../../kit/worktree.ts'
import { discard, type Manifest, manifests, releaseStaleHold, treeOf } from '../../kit/worktree-store.ts'
import { confirm } from '../../lib/confirm.ts'
import { codeOf, DscodeError, usageError } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'

type NoFlags = Record<never, never>
type WithHistory = Pick<AdminContext<NoFlags, 'history'>, 'host' | 'services' | 'positional' | 'print'>
type WithGit = AdminContext<NoFlags, 'history' | 'processes' | 'secrets' | 'transactions'>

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

export async function diff(context: WithGit): Promise<void> {
  const { host, services, print } = context
  const worktree = new Worktree({ ...services, host }, await named(context))
  const changes = await worktree.changes()
  const diff = services.secrets.mask(await worktree.diff(changes))
  const json = { id: worktree.id, files: changes.paths.map(shownName), diff }
  print({ json, text: diff.replace(/\n$/, '') || `${worktree.id} has no changes.` })
}

export async function apply(context: WithGit): Promise<void> {
  const { host, services, print } = context
  const manifest = await named(context)
  await requireIdle(context, manifest)
  const worktree = new Worktree({ ...services, host }, manifest)
  const changes = await worktree.changes()
  if (changes.paths.length === 0) throw usageError(`${worktree.id} has no changes to apply.`)
  await worktree.apply(changes)
  const isKept = changes.hasRepositories || (await worktree.ignoredWork()).length > 0
  if (!isKept) await worktree.remove()
  const files = worktree.targetsOf(changes)
  const kept = isKept ? [`It also holds ignored files or a repository, so it is kept: ${worktree.cwd}`] : []
  print({
    json: { id: worktree.id, files, kept: isKept },
    text: [`Applied ${worktree.id} to:`, ...files, ...kept].join('\n'),
  })
}

export async function remove(context: WithHistory, { yes }: { yes?: boolean }): Promise<void> {
  const { host, services, print } = context
  const manifest = await named(context)
  const { id } = manifest
  if (!yes && !(await confirm(`Delete the changes of ${id} for good?`))) {
    throw usageError('Nothing was discarded.', 'Add --yes to go ahead without a question.')
  }
  await requireIdle(context, manifest)
  await discard(host.home, services.history, manifest)
  print({ json: { id, discarded: true }, text: `Discarded ${id}.` })
}

async function named({ host, services, positional }: WithHistory): Promise<Manifest> {
  const id = positional('id')
  const manifest = manifests(host.home).find(manifest => manifest.id === id)
  if (manifest) return manifest
  await releaseStaleHold(services.history, id)
  throw usageError(`There is no worktree "${id}".`, 'See: dscode worktree list')
}

async function requireIdle({ services }: WithHistory, { id, parentId }: Manifest): Promise<void> {
  const session = await services.history.get(parentId).catch(error => {
    if (codeOf(error) !== 'SESSION_UNKNOWN') throw error
  })
  if (session?.state !== 'working' && session?.state !== 'waiting') return
  const message = `The session of ${id} is working, and may be using it.`
  throw new DscodeError('SESSION_BUSY', { message, hint: 'Stop it, or let it finish.', exitCode: 3 })
}
