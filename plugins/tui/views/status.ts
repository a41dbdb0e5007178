import type { Activity } from '../../../client/conversation.ts'
import type { SessionFacts, Snapshot } from '../../agent/api.ts'
import type {} from '../../compaction/api.ts'
import type {} from '../../goals/api.ts'
import type {} from '../../history/api.ts'
import type {} from '../../limits/api.ts'
import type {} from '../../permissions/api.ts'
import type {} from '../../plan/api.ts'
import type {} from '../../status/api.ts'
import type {} from '../../subagents/api.ts'
import { visibleWidth } from '../terminal/kit.ts'
import { accent, dim, green, magenta, red } from '../terminal/style.ts'
import { clip, duration, flat, pad, SEPARATOR } from '../terminal/text.ts'

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
export const SPINNER_FRAME_MS = 125

/** The line above the composer: that work goes on, for how long, and at which step of the plan. */
export function activityRow(
  { label, since }: Activity,
  { plan = [] }: SessionFacts,
  { width, keys }: { width: number; keys: string[] },
): string {
  const elapsed = Math.max(0, Date.now() - since)
  const spinner = accent(SPINNER.charAt(Math.floor(elapsed / SPINNER_FRAME_MS) % SPINNER.length))
  const index = plan.findIndex(({ status }) => status === 'in_progress')
  const step = plan[index] ? `${SEPARATOR}${index + 1}/${plan.length} ${flat(plan[index].step)}` : ''
  const end = dim(['', duration(elapsed), ...keys].join(SEPARATOR))
  return clip(`${spinner} ${flat(label)}${step}`, width - visibleWidth(end)) + end
}

/** What each working sub-agent is doing. */
export function agentRows({ agents = [] }: SessionFacts, width: number): string[] {
  return agents
    .filter(({ status }) => status === 'working')
    .map(({ name, task, activity }) => clip(`  ${accent(flat(name))}${dim(SEPARATOR + flat(activity ?? task))}`, width))
}

const TONES = { good: green, warning: magenta, bad: red }

/** The plugins' status fields, on a row below the footer. */
export function statusRows({ status }: SessionFacts, width: number): string[] {
  const fields = status?.map(
    ({ label, text, tone, hidesLabel }) =>
      dim(hidesLabel ? '' : `${flat(label)}: `) + (tone ? TONES[tone] : dim)(flat(text)),
  )
  return fields ? [clip(fields.join(dim(SEPARATOR)), width)] : []
}

export function footerRow({ settings, facts }: Pick<Snapshot, 'settings' | 'facts'>, width: number): string {
  const { permission, usage, title } = facts
  const preset = permission === 'danger-full-access' ? red(permission) : dim(permission ?? '')
  const choices = [dim(flat(settings.model ?? '')), dim(settings.effort ?? ''), preset, goalState(facts)].filter(
    Boolean,
  )
  const figures = [contextUsed(facts)]
  if (usage?.inputTokens) {
    figures.push(`cache ${Math.round((100 * usage.cachedTokens) / usage.inputTokens)}%`)
    figures.push(usage.cost === null ? '' : dollars(usage.cost))
  }
  const right = dim(figures.filter(Boolean).join(SEPARATOR))
  const room = width - visibleWidth(right) - 2
  const left = choices.join(dim(SEPARATOR))
  if (visibleWidth(left) > room) return clip(left + dim(SEPARATOR) + right, width)
  const hasRoomForTitle = title && room - visibleWidth(left) > 30
  return `${pad(clip(hasRoomForTitle ? left + dim(SEPARATOR + flat(title)) : left, room), room)}  ${right}`
}

function goalState({ goal }: SessionFacts): string {
  if (!goal || goal.status === 'complete') return ''
  if (goal.status !== 'active') return dim(`goal ${goal.status === 'budget_limited' ? 'out of budget' : goal.status}`)
  return accent(`goal: turn ${goal.turns}${goal.maxTurns ? `/${goal.maxTurns}` : ''}`)
}

function dollars(cost: number): string {
  return cost > 0 && cost < 0.01 ? '<$0.01' : `$${cost.toFixed(2)}`
}

function contextUsed({ context }: SessionFacts): string {
  if (!context) return ''
  const { used, limit } = context
  return `context ${limit ? `${Math.ceil((100 * used) / limit)}%` : `${Math.round(used / 1000)}k`}`
}
