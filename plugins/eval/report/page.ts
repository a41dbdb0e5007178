import { plainText } from '../../../lib/terminal-text.ts'
import type { Trial } from '../model.ts'
import { html, Markup } from './markup.ts'
import { plot } from './plot.ts'
import type { Report } from './summary.ts'
import { dollars, STATUS_NAMES, sectionsOf, TABLE_CAPTION, tableOf, totalsOf } from './wording.ts'

const STYLE = new Markup(`
  :root { color-scheme: light dark; --accent: light-dark(#2450c8, #9db8ff); --line: light-dark(#ddd, #444) }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums }
  th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line) }
  pre { white-space: pre-wrap; overflow-wrap: anywhere; max-width: 40rem; font-size: 13px }
  svg { max-width: 45rem; font-size: 12px; fill: currentColor }
  .grid { stroke: var(--line) }
  .point line { stroke: var(--accent); stroke-width: 2; opacity: .5 }
  .point circle { fill: var(--accent); stroke: Canvas }
  .point text { fill: Canvas; font-weight: bold }
`)

/** One file, with no script and nothing to fetch. */
export function reportPage(report: Report): string {
  const [heading = [], ...rows] = tableOf(report)
  const numbered = rows.map((row, index) => [index + 1, ...row])
  const sections = sectionsOf(report).map(
    ({ title, lines }) => html`<h2>${title}</h2><ul>${lines.map(line => html`<li>${line}</li>`)}</ul>`,
  )
  const trialHeading = ['Set-up', 'Task', 'Repeat', 'Result', 'Cost', 'Steps', 'Session']
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>dscode eval</title>
<style>${STYLE}</style>
<main>
  <h1>dscode eval</h1>
  <p>${totalsOf(report)}</p>
  ${plot(report.setups)}
  ${table(['No.', ...heading], numbered)}
  <p>${TABLE_CAPTION}</p>
  ${sections}
  <h2>Trials</h2>
  <p>To read one, run <code>dscode session export ID --format markdown</code>.</p>
  ${table(trialHeading, report.trials.map(trialRow))}
</main>
</html>
`.source
}

type Cell = Markup | string | number

function table(heading: readonly string[], rows: readonly Cell[][]): Markup {
  return html`<table>
    <thead><tr>${heading.map(title => html`<th>${title}</th>`)}</tr></thead>
    <tbody>${rows.map(row => html`<tr>${row.map(cell => html`<td>${cell}</td>`)}</tr>\n`)}</tbody>
  </table>`
}

function trialRow({ setup, task, repeat, status, detail, cost, steps, sessionId }: Trial): Cell[] {
  const name = STATUS_NAMES[status]
  const result = detail ? html`<details><summary>${name}</summary><pre>${plainText(detail)}</pre></details>` : name
  return [
    setup,
    task,
    repeat,
    result,
    cost === undefined ? '-' : dollars(cost),
    steps,
    html`<code>${sessionId ?? '-'}</code>`,
  ]
}
