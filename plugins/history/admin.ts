import { createInterface } from 'node:readline'
import type { AdminContext } from '../../cli/api.ts'
import type { ServiceName } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { plainText } from '../../lib/terminal-text.ts'
import { requireExactId } from './delete.ts'
import { details, table } from './wording.ts'

export type Context<Needs extends ServiceName = 'history'> = AdminContext<Record<never, never>, Needs>

const DEFAULT_LIMIT = 100

export async function list(
  { services, host, print }: Context,
  {
    all,
    search,
    archived,
    limit = DEFAULT_LIMIT,
  }: { all?: boolean; search?: string; archived?: boolean; limit?: number },
): Promise<void> {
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
  const deleted = yes || (await confirm(`Delete "${title || id}" and its outputs? This cannot be undone.`))
  if (deleted) await services.history.delete({ id })
  print({ json: { id, deleted }, text: deleted ? `Deleted ${id}.` : 'Nothing was deleted.' })
  return deleted ? 0 : 1
}

async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) {
    throw new DscodeError('USAGE', { message: 'Deleting needs a confirmation.', hint: 'Add --yes, or use a terminal.' })
  }
  process.stderr.write(`${plainText(question)} [y/N] `)
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim())
  return false
}
