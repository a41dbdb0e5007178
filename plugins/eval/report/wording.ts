// What the terminal and the page both say.
import { counted, firstFew, withCommas } from '../../../lib/words.ts'
import type { Trial } from '../model.ts'
import { type Comparison, isJudged, type Report, type SetupSummary } from './summary.ts'

/** With more pairs than this, those within noise share one sentence. */
const MAX_PAIRS_SHOWN = 3

export const TABLE_CAPTION = 'The interval is at 95% confidence. Cost, tokens, steps and time are means for one trial.'

export const STATUS_NAMES: Record<Trial['status'], string> = {
  solved: 'solved',
  wrong: 'wrong answer',
  'provider-failure': "provider's failure",
  'broken-task': 'broken task',
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`
}

/** Cheap models cost fractions of a cent, which must not all read as $0.00. */
export function dollars(cost: number | null): string {
  if (cost === null) return 'no price'
  return `$${cost.toFixed(cost === 0 || cost >= 1 ? 2 : Math.min(8, 1 - Math.floor(Math.log10(cost))))}`
}

/** The first row is the heading. */
export function tableOf({ setups }: Report): string[][] {
  const heading = ['Set-up', 'Solved', 'Rate', 'Interval', 'Cost', 'Tokens in', 'Cached', 'Tokens out', 'Steps', 'Time']
  return [
    heading,
    ...setups.map(setup => {
      const figures = figuresOf(setup)
      return [setup.name, `${setup.solved}/${setup.total}`, ...heading.slice(2).map((_, at) => figures[at] ?? '-')]
    }),
  ]
}

function figuresOf(setup: SetupSummary): string[] {
  const { rate, interval, total, cost } = setup
  if (rate === null) return []
  return [
    percent(rate),
    `${Math.round(interval.low * 100)}-${percent(interval.high)}`,
    dollars(cost === null ? null : cost / total),
    withCommas(setup.inputTokens / total),
    percent(setup.cacheHitShare),
    withCommas(setup.outputTokens / total),
    (setup.steps / total).toFixed(1),
    `${(setup.seconds / total).toFixed(1)} s`,
  ]
}

export interface Section {
  title: string
  lines: string[]
}

/** What goes under the table. */
export function sectionsOf(report: Report): Section[] {
  const sections = [
    { title: 'Differences', lines: differences(report.comparisons) },
    { title: 'Failed tool calls', lines: report.setups.flatMap(failedCalls) },
    { title: 'Not counted', lines: report.setups.flatMap(setup => uncounted(setup, report.trials)) },
  ]
  return sections.filter(({ lines }) => lines.length > 0)
}

export function totalsOf({ trials, planned, cost }: Report): string {
  const done =
    trials.length < planned ? `Unfinished: ${trials.length} of ${counted(planned, 'trial')}` : counted(planned, 'trial')
  return cost === null ? `${done}.` : `${done}, for ${dollars(cost)} in all.`
}

function differences(comparisons: readonly Comparison[]): string[] {
  if (comparisons.length <= MAX_PAIRS_SHOWN) return comparisons.map(difference)
  const real = comparisons.filter(({ withinNoise }) => !withinNoise).map(difference)
  if (real.length === comparisons.length) return real
  return [...real, `Every ${real.length > 0 ? 'other ' : ''}difference is within noise.`]
}

function difference({ ahead, behind, tasks, wins, losses, p, withinNoise }: Comparison): string {
  if (tasks === 0) return `${ahead} and ${behind} have no judged task in common.`
  if (wins === 0) return `${ahead} and ${behind} did equally well on ${counted(tasks, 'task')}: within noise.`
  const verdict = `${withinNoise ? 'within noise' : 'beyond noise'} (p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`})`
  return `${ahead} did better than ${behind} on ${wins} of ${counted(tasks, 'task')}, and worse on ${losses}: ${verdict}.`
}

function failedCalls({ name, failedCalls }: SetupSummary): string[] {
  const counts = Object.entries(failedCalls).map(([tool, count]) => `${tool} ${count}`)
  return counts.length > 0 ? [`${name}: ${firstFew(counts, 10)}`] : []
}

function uncounted({ name }: SetupSummary, trials: readonly Trial[]): string[] {
  const own = trials.filter(trial => trial.setup === name && !isJudged(trial))
  return [...new Set(own.map(({ status }) => status))].map(status => {
    const tasks = own.filter(trial => trial.status === status).map(({ task }) => task)
    return `${name}: ${counted(tasks.length, STATUS_NAMES[status])} (${firstFew([...new Set(tasks)])})`
  })
}
