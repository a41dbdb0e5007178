import { columns } from '../../lib/columns.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Automation, AutomationOptions, Page, Run, Schedule } from './api.ts'
import { FLAG_OF } from './from-flags.ts'

/** In the machine's time zone. */
function when(time: number | null): string {
  return time === null ? '-' : new Date(time).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' })
}

function describeSchedule(schedule: Schedule): string {
  if (schedule.kind === 'cron') return `${schedule.expression} (${schedule.timezone})`
  return schedule.kind === 'interval' ? `every ${schedule.seconds} s` : 'manual'
}

function paged(rows: string[][], { nextOffset }: Page): string {
  return columns(rows) + (nextOffset === null ? '' : `\nThere are more: add --offset ${nextOffset}.`)
}

export function describeAutomation(automation: Automation): string {
  const { id, name, status, workspace, schedule, nextRunAt, lastRun, options, prompt } = automation
  const flags = Object.entries(options).flatMap(([key, values]) =>
    [values].flat().map(value => [`--${FLAG_OF[key as keyof AutomationOptions]}`, oneLine(String(value), 200)]),
  )
  const facts = [
    ['name', name],
    ['id', id],
    ['status', status],
    ['workspace', workspace],
    ['schedule', describeSchedule(schedule)],
    ['next run', nextRunAt === null ? '-' : `${when(nextRunAt)} on this machine's clock`],
    ['last run', lastRun ? `${lastRun.status}, ${when(lastRun.createdAt)}` : '-'],
  ]
  return `${columns([...facts, ...flags])}\n\n${prompt}`
}

export function automationTable(page: Page & { automations: Automation[] }): string {
  if (page.automations.length === 0) return 'There are no automations.'
  const rows = page.automations.map(({ id, name, status, schedule, nextRunAt, lastRun }) => [
    id.slice(0, 8),
    name,
    status,
    describeSchedule(schedule),
    when(nextRunAt),
    lastRun?.status ?? '-',
  ])
  return paged([['ID', 'NAME', 'STATUS', 'SCHEDULE', 'NEXT RUN', 'LAST RUN'], ...rows], page)
}

export function describeRun({ id, status, detail, sessionId }: Run): string {
  return [detail, `Run ${id}: ${status}.`, sessionId && `session ${sessionId}`].filter(Boolean).join('\n')
}

export function runTable(page: Page & { runs: Run[] }): string {
  if (page.runs.length === 0) return 'There are no runs.'
  const rows = page.runs.map(({ createdAt, trigger, status, sessionId, tokens, detail }) => [
    when(createdAt),
    trigger,
    status,
    sessionId?.slice(0, 8) ?? '-',
    String(tokens),
    oneLine(detail ?? '', 100),
  ])
  return paged([['WHEN', 'TRIGGER', 'STATUS', 'SESSION', 'TOKENS', 'DETAIL'], ...rows], page)
}
