import type { Processes } from '../processes/api.ts'
import type { ToolContext, ToolResult } from '../tools/api.ts'
import { type BashRequest, type Outcome, startBash } from './bash.ts'
import { asJob, type JobRequest, UnreadOutput } from './job.ts'
import { noteOnLosses } from './lasting.ts'
import { describeOutcome, exitCodeOfOutcome } from './outcome.ts'
import type { Shells } from './shells.ts'
import type { ShellState } from './state.ts'

export interface ForegroundRequest extends JobRequest {
  sandboxed: boolean
  /** Where the shell was, and stays, if the call names another folder for itself. */
  returnsTo?: Omit<ShellState, 'changes'> | undefined
}

/** Runs a command while the model waits, until it ends or the user makes a job of it. */
export async function runInForeground(
  { processes, shells }: { processes: Processes; shells: Shells },
  request: ForegroundRequest,
  context: ToolContext,
): Promise<ToolResult> {
  const jobs = shells.jobsOf(request.session)
  let write: ToolContext['write'] | undefined = context.write
  let detach = (): void => {}
  const detached = new Promise<void>(resolve => {
    detach = resolve
  })
  jobs.inForeground.add(detach)
  try {
    const bash = await startBash(processes, { ...request, untimed: detached, onOutput: text => write?.(text) })
    const outcome = await Promise.race([bash.finished, detached])
    if (!outcome) {
      const unread = new UnreadOutput()
      write = text => unread.add(text)
      const { id } = await jobs.start(request, async () => asJob(bash, unread))
      const output = `[The user sent this to the background, where it goes on as job ${id}. You will hear when it ends.]`
      return { output, details: { summary: `now job ${id}`, job: id } }
    }
    // A child left behind may print on. Its pipe stays drained, so that it neither blocks nor dies of SIGPIPE.
    write = undefined
    if (outcome.state && request.policy === 'sandbox')
      shells.keep(request.session, { ...outcome.state, ...request.returnsTo })
    request.signal.throwIfAborted()
    const result = resultOf(outcome, request)
    return { ...result, output: [result.output, noteOnLosses(outcome.state?.definitions)].filter(Boolean).join('\n') }
  } finally {
    jobs.inForeground.delete(detach)
  }
}

/** The output itself has been streamed, so this adds only how the command ended. */
function resultOf(outcome: Outcome, { isLasting }: Pick<BashRequest, 'isLasting'>): ToolResult {
  const exitCode = exitCodeOfOutcome(outcome)
  const details = { exitCode, summary: describeOutcome(outcome) }
  if (exitCode === 0 && !outcome.overCap) return { output: '', details }
  const remedy = isLasting
    ? 'start it with &, and send its output to a file'
    : 'give it a longer timeout, or run it in the background'
  const advice = outcome.timedOutAfter === undefined ? '' : `; ${remedy}`
  return { ok: false, output: `[${details.summary}${advice}]`, details }
}
