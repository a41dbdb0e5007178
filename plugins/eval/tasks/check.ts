// `dscode eval --check`: whether each task's tests can tell a solution from no work at all.
import { counted } from '../../../lib/words.ts'
import type { Task } from '../model.ts'
import type { Judge } from './judge.ts'

export interface Check {
  task: string
  /** `no-solution`: its tests fail at the start, and nothing shows that they can pass. */
  status: 'ok' | 'no-solution' | 'passes-at-start' | 'solution-fails' | 'broken'
  detail?: string
}

export interface CheckOptions {
  tasks: Task[]
  judge: Judge
  jobs: number
  /** Gets a line as each task is done. */
  progress(line: string): void
  print(output: { json: unknown; text: string }): void
}

export const CHECK_WORDS: Record<Check['status'], string> = {
  ok: 'ok',
  'no-solution': 'its tests fail at the start, but it has no solution to check',
  'passes-at-start': 'its tests pass with no work done',
  'solution-fails': 'its tests fail with its solution',
  broken: 'broken',
}
const SHOWN_LINES = 12

/** Prints the findings, and returns the exit code. */
export async function checkTasks({ tasks, judge, jobs, progress, print }: CheckOptions): Promise<number> {
  const checks: Check[] = []
  const waiting = tasks.entries()
  let done = 0
  async function work(): Promise<void> {
    for (const [index, task] of waiting) {
      const check = await checkTask(task, judge)
      checks[index] = check
      progress(`[${++done}/${tasks.length}] ${task.id}: ${CHECK_WORDS[check.status]}`)
    }
  }
  await Promise.all(Array.from({ length: Math.min(jobs, tasks.length) }, work))
  const count = (status: Check['status']): number => checks.filter(check => check.status === status).length
  const [ok, withoutSolution] = [count('ok'), count('no-solution')]
  const failed = checks.length - ok - withoutSolution
  const unchecked = withoutSolution > 0 ? `, ${withoutSolution} with no solution` : ''
  const summary = `${counted(checks.length, 'task')}: ${ok} ok, ${failed} failed${unchecked}.`
  const findings = checks.filter(({ status }) => status !== 'ok').map(describe)
  print({ json: { ok, failed, withoutSolution, tasks: checks }, text: [...findings, summary].join('\n') })
  return failed > 0 ? 1 : 0
}

export async function checkTask(task: Task, judge: Judge): Promise<Check> {
  const start = await judge.judgeFresh(task, { solved: false })
  if (start.outcome === 'broken') return { task: task.id, status: 'broken', detail: start.detail }
  if (start.outcome === 'passed') return { task: task.id, status: 'passes-at-start' }
  if (!task.stageSolution) return { task: task.id, status: 'no-solution' }
  const { outcome, detail } = await judge.judgeFresh(task, { solved: true })
  if (outcome === 'passed') return { task: task.id, status: 'ok' }
  return { task: task.id, status: outcome === 'broken' ? 'broken' : 'solution-fails', detail }
}

function describe({ task, status, detail }: Check): string {
  return [`${task}: ${CHECK_WORDS[status]}`, ...excerptOf(detail)].join('\n')
}

/** The reason, and the last lines of the output, indented. */
export function excerptOf(detail: string | undefined): string[] {
  const [reason, ...output] = detail?.split('\n') ?? []
  return reason === undefined ? [] : [reason, ...output.slice(-SHOWN_LINES)].map(line => `    ${line}`)
}
