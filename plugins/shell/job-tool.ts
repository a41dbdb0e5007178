import * as z from 'zod'
import { defineTool } from '../../kit/define-tool.ts'
import { oneLine, visibleText } from '../../lib/terminal-text.ts'
import { unlessAborted, within } from '../../lib/time.ts'
import type { Action } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Terminal } from '../terminals/api.ts'
import type { Tool, ToolResult } from '../tools/api.ts'
import { type Job, type Jobs, statusOf, stopped } from './jobs.ts'
import { jobSynonyms } from './synonyms.ts'

const MAX_WAIT_SECONDS = 1800
const PROMPT_SECONDS = 5

const withTerminals = z.object({
  action: z.enum(['list', 'read', 'stop', 'write']),
  id: z.number().optional(),
  input: z.string().optional().describe('Keys to type into a tty job; end a line with \\n'),
  wait: z.number().optional().describe('Seconds that read waits for the job to end'),
})

type Args = z.infer<typeof withTerminals>

export function jobTool(jobsOf: (session: Session) => Jobs, { hasTerminals }: { hasTerminals: boolean }): Tool<Args> {
  const { action, id, wait } = withTerminals.shape
  return defineTool<Args>({
    name: 'job',
    description: `List background bash jobs, read the new output of one, ${hasTerminals ? 'write to it, ' : ''}or stop it.`,
    parameters: hasTerminals ? withTerminals : z.object({ action: action.exclude(['write']), id, wait }),
    synonyms: jobSynonyms(hasTerminals),
    refusesUnknown: true,
    describe({ action, id, input }, { session }) {
      if (action === 'write') return describeTyping(jobsOf(session).get(id), input)
      if (input) throw new Error('input goes with the action "write". Nothing was typed.')
      return { effect: 'session', summary: `${action} ${id ?? ''}`.trim() }
    },
    async run({ action, id, input = '', wait }, { session, signal }) {
      if (action === 'list') return jobsOf(session).describe()
      const job = jobsOf(session).get(id)
      if (action === 'stop') return watch(job, () => unlessAborted(signal, stopped(job)))
      const seconds = Math.min(wait ?? (action === 'write' ? PROMPT_SECONDS : 0), MAX_WAIT_SECONDS)
      if (action === 'write') {
        terminalOf(job).type(input)
        job.typed = unfinishedLine(job.typed + input)
      }
      return outputOnceReady(job, { signal, seconds })
    },
  })
}

/** Waits until the job ends, or on a terminal until it waits for keys. */
export function outputOnceReady(
  job: Job,
  { signal, seconds = PROMPT_SECONDS }: { signal: AbortSignal; seconds?: number },
): Promise<ToolResult> {
  return watch(job, async () => {
    const over = new AbortController()
    const ready: Promise<unknown> = job.terminal?.prompted(over.signal) ?? job.finished
    await within(seconds * 1000, unlessAborted(signal, ready)).finally(() => over.abort())
  })
}

/** Waits for something, and then reports what the job has printed and whether it still runs. */
async function watch(job: Job, wait: () => Promise<unknown>): Promise<ToolResult> {
  job.watchers++
  await wait().finally(() => job.watchers--)
  const output = job.read() || (job.terminal ? '(the screen is empty)' : '(no new output)')
  const summary = statusOf(job)
  return { output: `${output.replace(/\n$/, '')}\n[job ${job.id}: ${summary}]`, details: { summary } }
}

function terminalOf(job: Job): Terminal {
  if (job.outcome) throw new Error(`Job ${job.id} has ended (${statusOf(job)}), so nothing was typed.`)
  if (job.terminal) return job.terminal
  throw new Error(`Job ${job.id} has no terminal, so nothing was typed. Start it with tty: true.`)
}

/** A line may come in pieces, so all of it is judged with each. */
function describeTyping(job: Job, input: string | undefined): Action {
  if (input === undefined) throw new Error('write needs input: the keys to type, with \\n for Enter.')
  terminalOf(job)
  const { id, label, cwd, sandboxed } = job
  const summary = `write ${id} ${oneLine(JSON.stringify(input), 200)}`
  if (!input) return { effect: 'session', summary }
  const keys = (job.typed + input).replace(/\r\n?/g, '\n')
  const shown = { summary, reason: `Typed into job ${id} (${label}).` }
  return { effect: 'execute', ...shown, keys, cwd, sandboxed, ...(!sandboxed && { command: visibleText(keys) }) }
}

/** What a shell has not yet run: the text after the last Enter that no backslash continues, or after Ctrl+C. */
function unfinishedLine(keys: string): string {
  const lines = keys.replace(/\r\n?/g, '\n').split(/(?<!\\)\n/)
  return lines.at(-1)?.split('\x03').at(-1) ?? ''
}
