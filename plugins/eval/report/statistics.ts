// The task is the unit throughout: trials of one task tend to end alike, so they are not independent evidence.

/** The normal quantile for 95% confidence. */
const Z = 1.959964

export interface Score {
  solved: number
  total: number
}

export interface Interval {
  low: number
  high: number
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0)
}

/** Wilson's 95% interval for the share solved, from each task's score. */
export function confidenceInterval(tasks: readonly Score[]): Interval {
  if (tasks.length === 0) return { low: 0, high: 1 }
  const rate = sum(tasks.map(({ solved }) => solved)) / sum(tasks.map(({ total }) => total))
  const size = effectiveSize(tasks, rate)
  const centre = rate + Z ** 2 / (2 * size)
  const margin = Z * Math.sqrt((rate * (1 - rate)) / size + Z ** 2 / (4 * size ** 2))
  const scale = 1 + Z ** 2 / size
  return { low: rate === 0 ? 0 : (centre - margin) / scale, high: rate === 1 ? 1 : (centre + margin) / scale }
}

/** How many independent trials these are worth: at least one a task, and more as far as a task's repeats disagree. */
function effectiveSize(tasks: readonly Score[], rate: number): number {
  const trials = sum(tasks.map(({ total }) => total))
  const spread = sum(tasks.map(({ solved, total }) => (solved - rate * total) ** 2))
  if (tasks.length === 1 || spread === 0) return tasks.length
  const variance = ((spread / trials ** 2) * tasks.length) / (tasks.length - 1)
  return Math.min(trials, Math.max(tasks.length, (rate * (1 - rate)) / variance))
}

/** The exact two-sided sign test: the chance that fair coins would split at least this unevenly. */
export function signTest(wins: number, losses: number): number {
  const tosses = wins + losses
  // In logarithms, since 2 ** -tosses is zero beyond a thousand tasks.
  let logChance = -tosses * Math.LN2
  let tail = 0
  for (let heads = 0; heads <= Math.min(wins, losses); heads++) {
    tail += Math.exp(logChance)
    logChance += Math.log((tosses - heads) / (heads + 1))
  }
  return Math.min(1, 2 * tail)
}

/** Holm's correction, so that comparing many set-ups does not turn up a difference by luck. */
export function corrected(pValues: readonly number[]): number[] {
  const result = [...pValues]
  const ascending = [...pValues.entries()].sort(([, a], [, b]) => a - b)
  let floor = 0
  for (const [rank, [index, p]] of ascending.entries()) {
    floor = Math.max(floor, Math.min(1, p * (pValues.length - rank)))
    result[index] = floor
  }
  return result
}
