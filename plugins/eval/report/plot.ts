import { withCommas } from '../../../lib/words.ts'
import { html, type Markup } from './markup.ts'
import type { SetupSummary } from './summary.ts'
import { dollars, percent } from './wording.ts'

const SIZE = { width: 720, height: 380 }
const AREA = { left: 64, right: 680, top: 20, bottom: 320 }
const TICKS = [0, 0.25, 0.5, 0.75, 1]
const POINT_RADIUS = 11

interface Axis {
  title: string
  perTrial(setup: SetupSummary): number
  label(value: number): string
}

const COST: Axis = { title: 'Cost of one trial', perTrial: ({ cost, total }) => (cost ?? 0) / total, label: dollars }
const TOKENS: Axis = {
  title: 'Tokens of one trial, in place of a price',
  perTrial: ({ inputTokens, outputTokens, total }) => (inputTokens + outputTokens) / total,
  label: withCommas,
}

const xOf = (share: number): number => Math.round(AREA.left + share * (AREA.right - AREA.left))
const yOf = (share: number): number => Math.round(AREA.bottom - share * (AREA.bottom - AREA.top))

/** Success against cost. A point bears its set-up's number in the table, since names would overlap. */
export function plot(setups: readonly SetupSummary[]): Markup {
  const judged = setups.filter(({ total }) => total > 0)
  const axis = judged.every(({ cost }) => cost !== null) && judged.some(({ cost }) => cost) ? COST : TOKENS
  const end = axisEnd(Math.max(0, ...judged.map(axis.perTrial)))
  const grid = TICKS.map(
    tick => html`<line class="grid" x1="${AREA.left}" x2="${AREA.right}" y1="${yOf(tick)}" y2="${yOf(tick)}"/>
      <text x="${AREA.left - 14}" y="${yOf(tick) + 4}" text-anchor="end">${percent(tick)}</text>
      <text x="${xOf(tick)}" y="${AREA.bottom + 28}">${axis.label(tick * end)}</text>`,
  )
  const points = judged.map(setup => point(setup, setups.indexOf(setup) + 1, xOf(axis.perTrial(setup) / end)))
  return html`<svg viewBox="0 0 ${SIZE.width} ${SIZE.height}" role="img" text-anchor="middle"
      aria-label="The share of trials solved against their cost. The table has the same figures.">
    ${grid}
    <text x="${xOf(0.5)}" y="${SIZE.height - 8}">${axis.title}</text>
    <text transform="translate(12 ${yOf(0.5)}) rotate(-90)">Solved</text>
    ${points}
  </svg>`
}

function point({ name, rate, interval }: SetupSummary, number: number, x: number): Markup {
  const y = yOf(rate ?? 0)
  return html`<g class="point"><title>${name}</title>
    <line x1="${x}" x2="${x}" y1="${yOf(interval.low)}" y2="${yOf(interval.high)}"/>
    <circle cx="${x}" cy="${y}" r="${POINT_RADIUS}"/><text x="${x}" y="${y + 4}">${number}</text>
  </g>`
}

/** The least number from `most` up whose quarters are round. */
function axisEnd(most: number): number {
  if (most === 0) return 4
  const unit = 10 ** Math.floor(Math.log10(most))
  return unit * ([2, 4, 6, 8].find(factor => factor * unit >= most) ?? 10)
}
