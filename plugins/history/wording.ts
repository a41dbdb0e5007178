import type { Usage } from '../models/api.ts'
import type { SessionSettings } from '../sessions/api.ts'
import type { SessionSummary } from './api.ts'

interface SessionDetails extends SessionSummary {
  settings: SessionSettings
  events: number
  usage: Usage
  cacheHitShare: number | null
}

/** Local time, to the minute. */
function when(time: number): string {
  const local = time - new Date(time).getTimezoneOffset() * 60_000
  return new Date(local).toISOString().slice(0, 16).replace('T', ' ')
}

/** The last column is not padded, so it may hold wide characters. */
function columns(rows: string[][]): string {
  const widths = rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0))
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths?.[column] ?? 0)).join('  ')
  return rows.map(row => line(row).trimEnd()).join('\n')
}

export function table(sessions: SessionSummary[], { withWorkspace }: { withWorkspace: boolean }): string {
  const rows = sessions.map(({ id, updatedAt, state, workspace, title }) => {
    return [id, when(updatedAt), state, ...(withWorkspace ? [workspace] : []), title || '(untitled)']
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
    ['Created', when(session.createdAt)],
    ['Last used', when(session.updatedAt)],
    ['Settings', settings.join(' ')],
    ['Events', String(session.events)],
    ['Tokens', `${usage.inputTokens} in, ${usage.outputTokens} out (${usage.reasoningTokens} reasoning)`],
    ['Cache hits', cacheHitShare === null ? 'no requests yet' : `${(cacheHitShare * 100).toFixed(1)}%`],
    ['Cost', costText(usage.cost)],
  ])
}

function costText(cost: number | null): string {
  if (cost === null) return 'unknown'
  return cost > 0 && cost < 0.0001 ? 'under $0.0001' : `$${cost.toFixed(4)}`
}
