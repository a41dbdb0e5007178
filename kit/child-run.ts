import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { commandFile } from '../lib/package-root.ts'
import { MAX_TIMER_SECONDS } from '../lib/time.ts'
import type { ExecRecord, Reason, ResultRecord } from '../plugins/exec/api.ts'

export interface ChildRun {
  command: 'exec' | 'loop'
  /** Each as `--name=value`. */
  flags: readonly string[]
  prompt: string
  workspace: string
  /** dscode's own folder, for the child. */
  home: string
  /** By default, this process's. */
  env?: NodeJS.ProcessEnv
  /** The child's `--timeout`. One that is too stuck to keep it is killed a little later. */
  timeoutSeconds?: number | undefined
  /** Keeps a Ctrl-C at the terminal from it, so that this process decides when it stops. */
  hasOwnGroup?: boolean
  /** Asks the child to stop. It still gives its result. */
  signal: AbortSignal
  onRecord?(record: ExecRecord): void
}

export interface ChildEnding {
  /** Missing if the child crashed or was killed. */
  result?: ResultRecord
  killedBy: NodeJS.Signals | null
  /** Why there may be no result, for the user. */
  complaint: string
}

export interface Verdict {
  status: 'completed' | 'blocked' | 'failed' | 'interrupted'
  /** Why it has that status, or the last answer. */
  detail: string
}

const STDERR_TAIL = 2000
const GRACE_SECONDS = 30
/** `--set` wins over every overlay, so that none can give the approvals that nobody is there to give. */
const UNATTENDED = ['--json', '--set=exec.approveAll=false', '--set=exec.exitWithParent=true']

/** Whatever the user's config allows, no command leaves the sandbox or the workspace, and the project's code stays off. */
export const CONFINED = ['--no-project-code', '--deny=escalate(*)', '--set=permissions.addDirs=[]']
const STATUSES: Record<Reason, Verdict['status']> = {
  completed: 'completed',
  blocked: 'blocked',
  aborted: 'interrupted',
  error: 'failed',
  timeout: 'failed',
  'max-tokens': 'failed',
}

/** Runs the agent in a process of its own, with nobody to approve. That process ends with this one. */
export function runChild(run: ChildRun): Promise<ChildEnding> {
  const { command, flags, prompt, workspace, home, env = process.env, timeoutSeconds } = run
  const child = spawn(process.execPath, [commandFile, command, '--flags-on-stdin'], {
    cwd: workspace,
    detached: run.hasOwnGroup,
    env: { ...env, DSCODE_HOME: home },
    // The channel carries nothing: its closing tells the run that this process has died.
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  }) as ChildProcessWithoutNullStreams
  const timeout = timeoutSeconds === undefined ? [] : [`--timeout=${timeoutSeconds}`]
  const words = [`--cwd=${workspace}`, ...flags, ...timeout, ...UNATTENDED, '--', prompt]
  // Anyone on the machine can read a process's arguments.
  child.stdin.on('error', () => {}).end(JSON.stringify(words))
  return follow(child, run)
}

export function verdictOf({ result, killedBy, complaint }: ChildEnding): Verdict {
  if (!result) return { status: killedBy ? 'interrupted' : 'failed', detail: complaint }
  const { reason, error, text, denied, goal } = result
  const refusals = denied.length > 0 ? `Denied: ${[...new Set(denied.map(({ name }) => name))].join(', ')}.` : ''
  const obstacle = reason === 'blocked' && !error ? goal?.reason : undefined
  return { status: STATUSES[reason], detail: [obstacle, error ?? text, refusals].filter(Boolean).join('\n') }
}

function follow(child: ChildProcessWithoutNullStreams, run: ChildRun): Promise<ChildEnding> {
  const { timeoutSeconds = Infinity, signal, onRecord } = run
  const killIn = (seconds: number): NodeJS.Timeout => setTimeout(() => child.kill('SIGKILL'), seconds * 1000)
  const deadlines = [killIn(Math.min(timeoutSeconds + GRACE_SECONDS, MAX_TIMER_SECONDS))]
  const stop = (): void => {
    child.kill('SIGTERM')
    deadlines.push(killIn(GRACE_SECONDS))
  }
  if (signal.aborted) stop()
  signal.addEventListener('abort', stop)

  let result: ResultRecord | undefined
  let stderr = ''
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_TAIL)
  })
  createInterface({ input: child.stdout }).on('line', line => {
    const record = parseRecord(line)
    if (record) onRecord?.(record)
    if (record?.type === 'result') result = record
  })
  return new Promise<ChildEnding>((resolve, reject) => {
    child.on('error', reject).on('close', (code, killedBy) => {
      const complaint = killedBy
        ? `Its process was ended by ${killedBy}.`
        : stderr.trim() || `Its process exited with code ${code}.`
      resolve({ result, killedBy, complaint })
    })
  }).finally(() => {
    deadlines.forEach(clearTimeout)
    signal.removeEventListener('abort', stop)
  })
}

/** A process that is killed may leave half a line. */
function parseRecord(line: string): ExecRecord | undefined {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}
