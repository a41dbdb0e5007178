import { availableParallelism, cpus, loadavg, totalmem } from 'node:os'
import type { Contestant } from './contestants.ts'
import type { Row } from './scenario.ts'

export function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`
  const system = `${process.platform} ${process.arch}, Node ${process.versions.node}`
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${system}, load ${loadavg()[0]?.toFixed(1)}`
}

function amount(value: number | undefined, unit: Row['unit']): string {
  if (value === undefined) return '-'
  // Rounded down, so that 100% means every byte.
  if (unit === '%') return `${Math.floor(value * 10) / 10}%`
  return `${value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`
}

/** Markdown, with dscode's figure as a multiple of each peer's. */
export function table(contestants: Contestant[], rows: Row[]): string {
  const compared = contestants.some(({ name }) => name === 'dscode')
  const peers = compared ? contestants.filter(({ name }) => name !== 'dscode') : []
  const head = ['Work', ...contestants.map(({ title }) => title), ...peers.map(({ name }) => `dscode / ${name}`)]
  const body = rows.map(({ label, unit, values }) => [
    label,
    ...contestants.map(({ name }) => amount(values[name], unit)),
    ...peers.map(({ name }) => {
      const [ours, theirs] = [values.dscode, values[name]]
      return ours === undefined || !theirs || unit === '%' ? '-' : (ours / theirs).toFixed(2)
    }),
  ])
  const rule = head.map((_, column) => (column ? '--:' : '---'))
  return [head, rule, ...body].map(cells => `| ${cells.join(' | ')} |`).join('\n')
}
