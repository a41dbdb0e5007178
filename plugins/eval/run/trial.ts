import { writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { type ChildEnding, CONFINED, runChild } from '../../../kit/child-run.ts'
import type { Copy } from '../../../kit/throwaway.ts'
import { messageOf } from '../../../lib/errors.ts'
import { isCommandLine } from '../../../lib/slash-line.ts'
import type { Sessions } from '../../sessions/api.ts'
import type { TrialConfig } from '../index.ts'
import type { Trial, TrialStatus, Verdict } from '../model.ts'
import type { Fault, Results } from '../results.ts'
import type { Judge } from '../tasks/judge.ts'
import type { Copies } from './copies.ts'
import { figuresOf } from './figures.ts'
import type { PlannedTrial } from './plan.ts'

export interface Bench {
  home: string
  sessions: Sessions
  results: Results
  copies: Copies
  /** What every trial's Host is told. */
  config: Omit<TrialConfig, 'key' | 'readable'>
  judge: Judge
}

/** With neither, the trial was interrupted. */
export interface TrialEnding {
  trial?: Trial
  /** Why the evaluation cannot go on. */
  halt?: Fault
}

interface Work extends ChildEnding {
  sessionId?: string
  seconds: number
}

const STATUSES: Record<Verdict['outcome'], TrialStatus> = { passed: 'solved', failed: 'wrong', broken: 'broken-task' }
/** Another model's work must not pass for this one's. */
const OWN_MODEL = '--fallback-model=none'

export async function runTrial(bench: Bench, planned: PlannedTrial, signal: AbortSignal): Promise<TrialEnding> {
  const copy = bench.copies.create(basename(planned.task.id))
  try {
    return await runIn(copy, bench, planned, signal)
  } finally {
    await bench.copies.remove(copy.folder)
  }
}

async function runIn(copy: Copy, bench: Bench, planned: PlannedTrial, signal: AbortSignal): Promise<TrialEnding> {
  const { task, setup, repeat, key } = planned
  const subject = { setup: setup.name, task: task.id, repeat }
  const broken = (detail: string): TrialEnding => ({
    trial: { ...subject, status: 'broken-task', detail, seconds: 0, ...figuresOf(bench.sessions, undefined) },
  })
  if (await bench.judge.passesAtStart(task)) return broken('Its tests pass with no work done.')
  if (signal.aborted) return {}
  try {
    await task.prepare(copy.workspace)
    await bench.copies.commitStart(copy)
  } catch (error) {
    if (signal.aborted) return {}
    return broken(task.problem ?? `It could not be prepared: ${messageOf(error)}`)
  }

  bench.results.setFault(key, undefined)
  const work = await runAgent(copy, bench, planned, signal)
  const { sessionId, seconds, result, complaint } = work
  if (signal.aborted || result?.reason === 'aborted') return {}
  if (!sessionId) return { halt: { kind: 'fatal', message: result?.error ?? complaint } }
  const measured = { ...subject, sessionId, seconds, ...figuresOf(bench.sessions, sessionId) }
  const fault = faultOf(work, bench.results.fault(key), measured.steps)
  if (fault?.kind === 'provider') return { trial: { ...measured, status: 'provider-failure', detail: fault.message } }
  if (fault) return { halt: fault }

  const verdict = await bench.judge.judge(task, copy.workspace)
  const detail = [shortfallOf(work), verdict.outcome !== 'passed' && verdict.detail].filter(Boolean).join('\n')
  return { trial: { ...measured, status: STATUSES[verdict.outcome], detail: detail || undefined } }
}

async function runAgent(copy: Copy, bench: Bench, planned: PlannedTrial, signal: AbortSignal): Promise<Work> {
  const { key, task, setup, flags, timeoutSeconds } = planned
  const config: TrialConfig = { ...bench.config, key, readable: task.readable ?? [] }
  const patch = join(copy.folder, '.trial.json')
  writeFileSync(patch, JSON.stringify([{ id: 'eval-trial', disabled: false, config }]))
  const start = performance.now()
  let sessionId: string | undefined
  const ending = await runChild({
    command: setup.attempts ? 'loop' : 'exec',
    flags: [...flags, ...CONFINED, '--permission=workspace-write', OWN_MODEL, `--patch=${patch}`],
    // One that begins with a route, such as /status, would be taken for a slash command.
    prompt: isCommandLine(task.instruction) ? `Task: ${task.instruction}` : task.instruction,
    workspace: copy.workspace,
    home: bench.home,
    timeoutSeconds,
    signal,
    onRecord(record) {
      if (record.type === 'session') sessionId ??= record.sessionId
    },
  })
  return { ...ending, sessionId, seconds: Math.round(performance.now() - start) / 1000 }
}

/** A provider's failure that the agent got past, as in one of its sub-agents, does not count. */
function faultOf({ result }: Work, noted: Fault | undefined, steps: number): Fault | undefined {
  if (noted?.kind === 'provider' && result?.reason === 'completed') return undefined
  if (noted || result?.reason !== 'timeout' || steps > 0) return noted
  return { kind: 'provider', message: 'The model gave no reply within the time limit.' }
}

/** Why the agent stopped before it had finished, without the advice on resuming that follows. */
function shortfallOf({ result, complaint }: Work): string | undefined {
  if (result?.reason === 'completed') return undefined
  const cause = result ? (result.error ?? result.goal?.reason ?? result.reason).split(/(?<=\.) /)[0] : complaint
  return `The agent did not finish: ${cause}`
}
