import type { ServiceName } from '../../host/api.ts'
import type { AdminContext } from '../../kit/command-api.ts'
import { confirm } from '../../lib/confirm.ts'
import { usageError } from '../../lib/errors.ts'
import { plainText } from '../../lib/terminal-text.ts'
import type { ListOptions } from './api.ts'
import { requireExactId } from './delete.ts'
import { details, table } from './wording.ts'

export type Context<Needs extends ServiceName = 'history'> = AdminContext<Record<never, never>, Needs>

const DEFAULT_LIMIT = 100

type Filter = Pick<ListOptions, 'search' | 'archived' | 'limit'> & { all?: boolean }

export async function list({ services, host, print }: Context, filter: Filter): Promise<void> {
  const { all, search, archived, limit = DEFAULT_LIMIT } = filter
  const workspace = all ? undefined : host.workspace
  const found = await services.history.list({ workspace, search, archived, limit: limit ? limit + 1 : undefined })
  const shown = found.slice(0, limit || undefined)
  if (shown.length < found.length) host.warn(`Only the latest ${limit} sessions are shown; --limit 0 shows them all.`)
  const kind = `${search ? 'matching ' : ''}${archived ? 'archived ' : ''}sessions`
  const none = all ? `No ${kind}.` : `No ${kind} in ${workspace}; --all looks in every project.`
  print({ json: shown, text: shown.length > 0 ? table(shown, { withWorkspace: !workspace }) : none })
}

export async function show({ services, positional, print }: Context<'history' | 'sessions'>): Promise<void> {
  const summary = await services.history.get(positional('id'))
  const { settings, position } = services.sessions.find(summary.id)
  const usage = await services.history.usage(summary.id)
  const cacheHitShare = usage.inputTokens > 0 ? usage.cachedTokens / usage.inputTokens : null
  const session = { ...summary, settings, events: position, usage, cacheHitShare }
  print({ json: session, text: details(session) })
}

export async function rename({ services: { history }, args, positional, print }: Context): Promise<void> {
  const words = 'title' in args ? [args.title].flat() : []
  await history.rename({ id: positional('id'), title: words.join(' ') })
  const session = await history.get(positional('id'))
  print({ json: session, text: `Renamed ${session.id} to "${session.title}".` })
}

export async function archive({ services: { history }, positional, print }: Context, archived: boolean): Promise<void> {
  await history.archive({ id: positional('id'), archived })
  const session = await history.get(positional('id'))
  print({ json: session, text: `${archived ? 'Archived' : 'Unarchived'} ${session.id}.` })
}

export async function remove({ services, positional, print }: Context, { yes }: { yes?: boolean }): Promise<number> {
  const { id, title } = await services.history.get(positional('id'))
  requireExactId(positional('id'), id)
  if (!yes && !process.stdin.isTTY) throw usageError('Deleting needs a confirmation.', 'Add --yes, or use a terminal.')
  const deleted = yes || (await confirm(`Delete "${plainText(title || id)}" and its outputs? This cannot be undone.`))
  if (deleted) await services.history.delete({ id })
  print({ json: { id, deleted }, text: deleted ? `Deleted ${id}.` : 'Nothing was deleted.' })
  return deleted ? 0 : 1
}
