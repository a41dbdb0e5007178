import { outcomeOf, type ToolEntry } from '../../../client/transcript.ts'
import { textOf } from '../../../kit/content.ts'
import { asOnTerminal } from '../../../lib/terminal-output.ts'
import { visibleWidth } from '../terminal/kit.ts'
import { accent, bold, dim, green, red } from '../terminal/style.ts'
import { clean, clip, duration, flat, fold, SEPARATOR, wrap, wrapExactly } from '../terminal/text.ts'
import { diffRows } from './diff.ts'
import { viewRows } from './view.ts'

const TAIL_LINES = 5
const DIFF_ROWS = 24
const GUTTER = dim('  │ ')

/** One line that ends in the outcome. Below it go live output, the end of a failure's output, or the diff. */
export function toolRows(call: ToolEntry, options: { width: number; isVerbose: boolean }): string[] {
  const indent = '  '.repeat(call.depth)
  const width = Math.max(1, options.width - indent.length)
  const body = options.isVerbose ? wholeBody(call, width) : briefBody(call, width)
  return [headline(call, width), ...body].map(row => indent + row)
}

function headline(call: ToolEntry, width: number): string {
  const { name, subject, result, startedAt, endedAt = startedAt } = call
  const mark = result ? (result.ok ? green('✓') : red('✗')) : accent('●')
  const time = endedAt - startedAt >= 1000 ? dim(SEPARATOR + duration(endedAt - startedAt)) : ''
  const outcome = result ? clip(flat(outcomeOf(call)), Math.floor(width / 2)) : outcomeOf(call)
  const end = time + dim(SEPARATOR) + (result?.ok === false ? red(outcome) : dim(outcome))
  return clip(`${mark} ${bold(flat(name))} ${flat(subject)}`.trimEnd(), width - visibleWidth(end)) + end
}

function briefBody({ result, output }: ToolEntry, width: number): string[] {
  if (!result) return tail(output, width)
  if (result.view) return fold(viewRows(result.view, width), DIFF_ROWS)
  if (result.details?.diff) return diffRows(result.details.diff, { width, limit: DIFF_ROWS, nameLoneFile: false })
  if (result.ok || result.interrupted) return []
  return tail(result.denied ?? textOf(result.content).replace(`[${result.details?.summary}]`, ''), width)
}

function wholeBody({ result, output, subject }: ToolEntry, width: number): string[] {
  if (result?.view) return viewRows(result.view, width)
  if (result?.details?.diff) return diffRows(result.details.diff, { width })
  const isCut = subject.includes('\n') || visibleWidth(subject) > width / 2
  const lines = [...(isCut ? outputLines(subject) : []), ...outputLines(result ? textOf(result.content) : output)]
  return lines.flatMap(line => wrapExactly(line, { width: width - 4, style: dim })).map(row => GUTTER + row)
}

export function tail(output: string, width: number): string[] {
  const lines = outputLines(output).slice(-TAIL_LINES)
  // A short message, such as an error, is worth wrapping.
  const rows = lines.length === 1 ? wrap(lines[0]?.slice(0, 2000) ?? '', { width: width - 4 }) : lines
  return rows.slice(0, TAIL_LINES).map(row => GUTTER + dim(clip(row.slice(0, width * 4), width - 4)))
}

/** As a terminal would leave them: a progress bar shows only its last state. */
function outputLines(output: string): string[] {
  const shown = asOnTerminal(output).trimEnd()
  return shown === '' ? [] : shown.split('\n').map(line => clean(line.trimEnd()))
}
