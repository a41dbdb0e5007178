import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import * as z from 'zod'
import { defineTool } from '../../kit/define-tool.ts'
import { expandHome, shortPath } from '../../lib/paths.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { firstFew } from '../../lib/words.ts'
import type { ToolSchema } from '../models/api.ts'
import type { Processes } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Terminals } from '../terminals/api.ts'
import type { Tool, ToolResult, Tools } from '../tools/api.ts'
import { goneNote } from './bash.ts'
import { runInForeground } from './foreground.ts'
import { type JobRequest, type RunningJob, startPlainJob, startTerminalJob } from './job.ts'
import { outputOnceReady } from './job-tool.ts'
import { redefinedNames } from './lasting.ts'
import { isLasting, type Shells } from './shells.ts'
import type { ShellState } from './state.ts'
import { bashSynonyms } from './synonyms.ts'

export const MAX_TIMEOUT_SECONDS = 1800
const LASTING_TIMEOUT_SECONDS = 300

/** What a session with a lasting shell is offered. The other arguments still work. */
export const LASTING_BASH: ToolSchema = {
  name: 'bash',
  description:
    'Run a command in a bash shell that lasts: its directory, variables and functions carry over to the next call. ' +
    `There is no terminal or stdin, and a call is killed after ${LASTING_TIMEOUT_SECONDS} s. ` +
    'Start a server with & and send its output to a file.',
  parameters: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
}

const text = z.string().refine(given => !given.includes('\0'), "bash cannot take a NUL character; use printf '\\0'")

const parameters = z.object({
  command: text,
  cwd: text.optional(),
  timeout: z.number().positive().optional().describe(`Seconds, at most ${MAX_TIMEOUT_SECONDS}`),
  background: z.boolean().optional().describe('Start it as a job and return at once'),
  tty: z.boolean().optional().describe('Give the job a terminal, to type into'),
  escalate: z.boolean().optional().describe('Ask to run outside the sandbox, without your exports'),
  reason: z.string().optional().describe('Why it must escalate'),
})

type Args = z.infer<typeof parameters>

interface Plan {
  state: ShellState
  sandboxed: boolean
  note?: string
  /** Where the shell was, and stays, if the call names another folder for itself. */
  returnsTo?: Omit<ShellState, 'changes'>
}

interface Options {
  processes: Processes
  terminals: Terminals | undefined
  tools: Tools
  shells: Shells
  timeoutSeconds: number
}

export function bashTool({ processes, terminals, tools, shells, timeoutSeconds }: Options): Tool<Args> {
  /** A call runs in the state that was approved, whatever other calls have done since. */
  const plans = new WeakMap<Args, Plan>()

  async function plan({ escalate, cwd }: Args, session: Session): Promise<Plan> {
    const sandboxed = !escalate && (await processes.isSandboxed(session))
    const current = shells.stateOf(session)
    const state = escalate ? { cwd: current.cwd, changes: new Map() } : current
    const chosen = cwd && resolve(session.cwd, expandHome(cwd))
    if (chosen) {
      const returnsTo = chosen === current.cwd ? undefined : { cwd: current.cwd, previousCwd: current.previousCwd }
      return { state: { ...state, cwd: chosen }, sandboxed, returnsTo }
    }
    // A sandbox has folders of its own, so there only the shell can tell that one is gone.
    if (sandboxed || existsSync(state.cwd)) return { state, sandboxed }
    return { state: { ...state, cwd: session.cwd }, sandboxed, note: goneNote({ cwd: state.cwd, root: session.cwd }) }
  }

  async function runAsJob(request: JobRequest & { sandboxed: boolean }, { tty }: Args): Promise<ToolResult> {
    const launch = (): Promise<RunningJob> =>
      tty && terminals ? startTerminalJob({ processes, terminals }, request) : startPlainJob(processes, request)
    const job = await shells.jobsOf(request.session).start(request, launch)
    const details = { summary: `job ${job.id}`, job: job.id }
    if (!tty) return { output: `Started job ${job.id}. Read or stop it with the job tool.`, details }
    const { output } = await outputOnceReady(job, request)
    return { output: `Started job ${job.id}. Type into it with the job tool. Its screen:\n${output}`, details }
  }

  function requireJobs({ background, tty }: Args, session: Session): void {
    if (tty && !terminals) throw new Error('tty: there is no terminal here, so nothing ran.')
    if ((!background && !tty) || tools.list(session, { deferred: true }).some(({ name }) => name === 'job')) return
    throw new Error(
      'This session has no job tool, so nothing ran. Start the command with &, and send its output to a file.',
    )
  }

  return defineTool({
    name: 'bash',
    description:
      'Run a bash command, with no terminal or stdin. The working directory and exported variables persist between ' +
      `calls. It is killed after ${timeoutSeconds} s by default; use background for servers and watchers.`,
    parameters,
    synonyms: bashSynonyms,
    unlisted: terminals ? ['cwd'] : ['cwd', 'tty'],
    refusesUnknown: true,
    writesForTerminal: true,
    async describe(args, { session }) {
      requireJobs(args, session)
      const planned = await plan(args, session)
      plans.set(args, planned)
      const { cwd } = planned.state
      const env = inheritedBy(planned.state)
      const { command, reason } = args
      return {
        effect: 'execute',
        command,
        cwd,
        summary:
          oneLine(command, 200) + (planned.returnsTo ? ` (in ${oneLine(shortPath(cwd, session.cwd), 100)})` : ''),
        reason,
        sandboxed: planned.sandboxed,
        ...(env && { env }),
        ...(planned.returnsTo && { entersCwd: true }),
      }
    },
    async run(args, context) {
      const { session, signal } = context
      const { state, sandboxed, note, returnsTo } = plans.get(args) ?? (await plan(args, session))
      if (sandboxed && !(await processes.isSandboxed(session))) {
        throw new Error('The sandbox went away after this command was allowed, so it did not run. Call it again.')
      }
      if (note) context.write(note)
      const timeout = args.timeout && Math.min(args.timeout, MAX_TIMEOUT_SECONDS)
      const request = {
        command: args.command,
        state,
        needsFolder: Boolean(args.cwd),
        policy: args.escalate ? 'host' : 'sandbox',
        sandboxed,
        session,
        signal,
      } as const
      if (args.background || args.tty) return runAsJob({ ...request, timeoutSeconds: timeout }, args)
      const lasts = isLasting(session)
      const usual = lasts ? Math.max(timeoutSeconds, LASTING_TIMEOUT_SECONDS) : timeoutSeconds
      const whole = { ...request, returnsTo, isLasting: lasts, timeoutSeconds: timeout ?? usual }
      return runInForeground({ processes, shells }, whole, context)
    },
  })
}

/** What earlier commands have left that changes what this one does, for policy and approvals. */
function inheritedBy({ changes, definitions = '' }: ShellState): Record<string, string> | undefined {
  const names = redefinedNames(definitions)
  const entries = [...changes].map(([name, to]) => [name, to ?? ''])
  if (names.length > 0) entries.push(['BASH_FUNCTIONS', firstFew(names, 20)])
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}
