import type { Setup, Trial } from '../model.ts'
import { confidenceInterval, corrected, type Interval, type Score, signTest, sum } from './statistics.ts'

const SIGNIFICANCE = 0.05

/** Its sums are over the trials in `total`, so that an outage makes no set-up look cheap or slow. */
export interface SetupSummary extends Setup, Score {
  /** `solved / total`. Null if no trial was judged. */
  rate: number | null
  /** Where the true rate lies, with 95% confidence. */
  interval: Interval
  /** These two are not in `total`. */
  providerFailures: number
  brokenTasks: number
  /** In US dollars. Null if the model has no price. */
  cost: number | null
  inputTokens: number
  cachedTokens: number
  outputTokens: number
  cacheHitShare: number
  steps: number
  seconds: number
  failedCalls: Record<string, number>
}

/** Two set-ups, on the tasks that were judged for both. */
export interface Comparison {
  /** The one that did better on more tasks. */
  ahead: string
  behind: string
  tasks: number
  /** On how many tasks `ahead` did better, and worse. */
  wins: number
  losses: number
  /** Corrected for the number of comparisons. */
  p: number
  withinNoise: boolean
}

export interface Report {
  setups: SetupSummary[]
  comparisons: Comparison[]
  /** How many trials the whole run has. It is unfinished while `trials` has fewer. */
  planned: number
  /** All that was spent, also on trials that were not judged, were cut off or ran again. Null if a model has no price. */
  cost: number | null
  trials: Trial[]
}

type ScoreByTask = Map<string, Score>

interface Outcome {
  setups: readonly Setup[]
  trials: readonly Trial[]
  planned: number
  /** In US dollars, with the work that left no result in `trials`. */
  spent: number
}

export function summarise(run: Outcome): Report {
  const groups = run.setups.map(setup => {
    const trials = run.trials.filter(trial => trial.setup === setup.name).sort(byTask)
    return { setup, trials, scores: scoresOf(trials.filter(isJudged)) }
  })
  const pairs = groups.flatMap((first, index) =>
    groups.slice(index + 1).map(second => compare(first.setup.name, first.scores, second.setup.name, second.scores)),
  )
  const pValues = corrected(pairs.map(({ wins, losses }) => signTest(wins, losses)))
  return {
    setups: groups.map(({ setup, trials, scores }) => summaryOf(setup, trials, scores)),
    comparisons: pairs.map((pair, index) => {
      const p = pValues[index] ?? 1
      return { ...pair, p, withinNoise: p >= SIGNIFICANCE }
    }),
    planned: run.planned,
    cost: costOf(run.trials) === null ? null : run.spent,
    trials: groups.flatMap(({ trials }) => trials),
  }
}

export function isJudged({ status }: Trial): boolean {
  return status === 'solved' || status === 'wrong'
}

function byTask(a: Trial, b: Trial): number {
  return a.task.localeCompare(b.task) || a.repeat - b.repeat
}

function scoresOf(trials: readonly Trial[]): ScoreByTask {
  const scores: ScoreByTask = new Map()
  for (const { task, status } of trials) {
    const { solved = 0, total = 0 } = scores.get(task) ?? {}
    scores.set(task, { solved: solved + Number(status === 'solved'), total: total + 1 })
  }
  return scores
}

/** A trial that used no tokens cost nothing, whatever its model. */
function costOf(trials: readonly Trial[]): number | null {
  const isUnpriced = trials.some(trial => trial.cost === undefined && trial.inputTokens + trial.outputTokens > 0)
  return isUnpriced ? null : sum(trials.map(({ cost }) => cost ?? 0))
}

function summaryOf(setup: Setup, trials: readonly Trial[], scores: ScoreByTask): SetupSummary {
  const judged = trials.filter(isJudged)
  const count = (status: Trial['status']): number => trials.filter(trial => trial.status === status).length
  const totalOf = (figure: (trial: Trial) => number): number => sum(judged.map(figure))
  const inputTokens = totalOf(trial => trial.inputTokens)
  const cachedTokens = totalOf(trial => trial.cachedTokens)
  return {
    ...setup,
    solved: count('solved'),
    total: judged.length,
    rate: judged.length > 0 ? count('solved') / judged.length : null,
    interval: confidenceInterval([...scores.values()]),
    providerFailures: count('provider-failure'),
    brokenTasks: count('broken-task'),
    cost: costOf(judged),
    inputTokens,
    cachedTokens,
    outputTokens: totalOf(trial => trial.outputTokens),
    cacheHitShare: inputTokens > 0 ? cachedTokens / inputTokens : 0,
    steps: totalOf(trial => trial.steps),
    seconds: totalOf(trial => trial.seconds),
    failedCalls: failedCallsOf(judged),
  }
}

/** The most frequent first. */
function failedCallsOf(trials: readonly Trial[]): Record<string, number> {
  const counts = new Map<string, number>()
  for (const [tool, count] of trials.flatMap(({ failedCalls }) => Object.entries(failedCalls))) {
    counts.set(tool, (counts.get(tool) ?? 0) + count)
  }
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a))
}

function compare(
  name: string,
  scores: ScoreByTask,
  otherName: string,
  otherScores: ScoreByTask,
): Omit<Comparison, 'p' | 'withinNoise'> {
  const leads = [...scores].flatMap(([task, score]) => {
    const other = otherScores.get(task)
    return other ? [score.solved * other.total - other.solved * score.total] : []
  })
  const wins = leads.filter(lead => lead > 0).length
  const losses = leads.filter(lead => lead < 0).length
  return wins >= losses
    ? { ahead: name, behind: otherName, tasks: leads.length, wins, losses }
    : { ahead: otherName, behind: name, tasks: leads.length, wins: losses, losses: wins }
}
