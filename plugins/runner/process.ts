import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { commandFile } from '../../lib/package-root.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { ExecRecord, Reason, ResultRecord } from '../exec/api.ts'
import type { Outcome, Runner } from './api.ts'
import { loopArguments } from './flags.ts'

type Request = Parameters<Runner['start']>[0]

const STDERR_TAIL = 2000
/** How long past its own time limit a run has before it is killed, in case it is too stuck to keep that limit. */
const GRACE_SECONDS = 30

const STATUSES: Record<Reason, Outcome['status']> = {
  completed: 'completed',
  blocked: 'blocked',
  aborted: 'interrupted',
  error: 'failed',
  timeout: 'failed',
  'max-tokens': 'failed',
}

/** Does a job in a `dscode loop` process of its own. */
export async function runInProcess(home: string, request: Request): Promise<Outcome> {
  const { job } = request
  const folder = join(home, 'run', `patches-${job.runId}`)
  const removePatches = (): void => rmSync(folder, { recursive: true, force: true })
  try {
    const patchFiles = (job.options.patches ?? []).map((text, index) => {
      const file = join(folder, `patch-${index + 1}.yml`)
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(file, text)
      return file
    })
    const child = spawn(process.execPath, [commandFile, 'loop', '--flags-on-stdin'], {
      cwd: job.workspace,
      env: { ...process.env, DSCODE_HOME: home },
      // The channel carries nothing: its closing tells the run that this process has died.
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    }) as ChildProcessWithoutNullStreams
    // Anyone on the machine can read a process's arguments.
    child.stdin.on('error', () => {}).end(JSON.stringify(loopArguments(job, patchFiles)))
    // By its first record it has read them, and from then on a crash leaves none behind.
    child.stdout.once('data', removePatches)
    return await follow(child, request)
  } finally {
    removePatches()
  }
}

function follow(child: ChildProcessWithoutNullStreams, { job, signal, onSession }: Request): Promise<Outcome> {
  const stop = (): void => void child.kill('SIGTERM')
  const seconds = Math.min((job.options.timeoutSeconds ?? Infinity) + GRACE_SECONDS, MAX_TIMER_SECONDS)
  const deadline = setTimeout(() => child.kill('SIGKILL'), seconds * 1000)
  if (signal.aborted) stop()
  signal.addEventListener('abort', stop)

  let result: ResultRecord | undefined
  let stderr = ''
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_TAIL)
  })
  createInterface({ input: child.stdout }).on('line', line => {
    const record = parseRecord(line)
    if (record?.type === 'session') onSession(record.sessionId)
    if (record?.type === 'result') result = record
  })
  return new Promise<Outcome>((resolve, reject) => {
    child.on('error', reject).on('close', (code, killedBy) => {
      if (result) resolve(outcomeOf(result))
      else if (killedBy) resolve({ status: 'interrupted', detail: `Its process was ended by ${killedBy}.` })
      else resolve({ status: 'failed', detail: stderr.trim() || `Its process exited with code ${code}.` })
    })
  }).finally(() => {
    clearTimeout(deadline)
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

function outcomeOf({ reason, error, text, usage, denied, goal }: ResultRecord): Outcome {
  const refusals = denied.length > 0 ? `Denied: ${[...new Set(denied.map(({ name }) => name))].join(', ')}.` : ''
  const obstacle = reason === 'blocked' && !error ? goal?.reason : undefined
  const detail = [obstacle, error ?? text, refusals].filter(Boolean).join('\n')
  return { status: STATUSES[reason], detail, tokens: usage.inputTokens + usage.outputTokens }
}
