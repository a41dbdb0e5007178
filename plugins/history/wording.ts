import { columns } from '../../lib/columns.ts'
import { dollars } from '../../lib/dollars.ts'
import { localTime } from '../../lib/time.ts'
import type { Usage } from '../models/api.ts'
import type { SessionSettings } from '../sessions/api.ts'
import type { SessionSummary } from './api.ts'

interface SessionDetails extends SessionSummary {
  settings: SessionSettings
  events: number
  usage: Usage
  cacheHitShare: number | null
}

export function table(sessions: SessionSummary[], { withWorkspace }: { withWorkspace: boolean }): string {
  const rows = sessions.map(({ id, updatedAt, state, workspace, title }) => {
    return [id, localTime(updatedAt), state, ...(withWorkspace ? [workspace] : []), title || '(untitled)']
  })
  return columns([['ID', 'LAST USED', 'STATE', ...(withWorkspace ? ['WORKSPACE'] : []), 'TITLE'], ...rows])
}

export function details(session: SessionDetails): string {
  const { usage, cacheHitShare } = session
  const settings = Object.entries(session.settings).map(
    ([key, value]) => `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
  )
  return columns([
    ['Session', session.id],
    ['Title', session.title || '(untitled)'],
    ['Workspace', session.workspace],
    ...(session.parentId ? [['Parent', session.parentId]] : []),
    ['State', `${session.state}${session.archived ? ', archived' : ''}`],
    ['Created', localTime(session.createdAt)],
    ['Last used', localTime(session.updatedAt)],
    ['Settings', settings.join(' ')],
    ['Events', String(session.events)],
    ['Tokens', `${usage.inputTokens} in, ${usage.outputTokens} out (${usage.reasoningTokens} reasoning)`],
    ['Cache hits', cacheHitShare === null ? 'no requests yet' : `${(cacheHitShare * 100).toFixed(1)}%`],
    ['Cost', costText(usage.cost)],
  ])
}

function costText(cost: number | null): string {
  return cost === null ? 'unknown' : dollars(cost)
}
