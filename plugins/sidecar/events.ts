import * as z from 'zod'
import { parseShallowJson } from '../../lib/nesting.ts'
import { oneLine } from '../../lib/terminal-text.ts'

const SHOWN_LINES = 6

const optionalText = z.string().optional()
const codexEvent = z.object({
  type: z.string(),
  thread_id: optionalText,
  message: optionalText,
  error: z.object({ message: z.string() }).optional(),
  item: z
    .object({
      type: z.string(),
      text: optionalText,
      message: optionalText,
      command: optionalText,
      aggregated_output: optionalText,
      exit_code: z.number().nullish(),
      status: optionalText,
      changes: z.array(z.object({ path: z.string(), kind: z.string() })).optional(),
    })
    .optional(),
})

/** A line of `codex exec --json`. */
export type CodexEvent = z.output<typeof codexEvent>

export function parseEvent(line: string): CodexEvent | undefined {
  try {
    return codexEvent.parse(parseShallowJson(line, 'Codex'))
  } catch {
    return undefined
  }
}

/** What the monitor shows of an event. Never reasoning. */
export function describeEvent({ type, message, item }: CodexEvent): string | undefined {
  if (type === 'error') return `! ${message}`
  if (type === 'item.started' && item?.type === 'command_execution') return `$ ${oneLine(item.command ?? '', 300)}`
  if (type !== 'item.completed' || !item) return undefined
  if (item.type === 'agent_message') return item.text
  if (item.type === 'error') return `! ${item.message}`
  if (item.type === 'file_change') {
    const mark = item.status === 'failed' ? '! could not' : '*'
    return item.changes?.map(({ kind, path }) => `${mark} ${kind} ${path}`).join('\n')
  }
  if (item.type !== 'command_execution') return undefined
  const lines = (item.aggregated_output ?? '').split('\n').filter(line => line.trim())
  const shown = lines.slice(-SHOWN_LINES).map(line => oneLine(line, 200))
  if (lines.length > SHOWN_LINES) shown.unshift(`… ${lines.length - SHOWN_LINES} earlier lines`)
  if (item.exit_code) shown.push(`(exit code ${item.exit_code})`)
  return shown.map(line => `  ${line}`).join('\n')
}
