import { expect, test } from 'vitest'
import type { Trial } from '../../plugins/eval/model.ts'
import { reportPage } from '../../plugins/eval/report/page.ts'
import { confidenceInterval, corrected, signTest } from '../../plugins/eval/report/statistics.ts'
import { summarise } from '../../plugins/eval/report/summary.ts'
import { reportText } from '../../plugins/eval/report/text.ts'

const STATUSES = { S: 'solved', w: 'wrong', P: 'provider-failure', B: 'broken-task' } as const

/** A letter for each task. */
function reportOf(results: Record<string, string>, extra: Partial<Trial> = {}, planned?: number) {
  const trials = Object.entries(results).flatMap(([setup, letters]) =>
    [...letters].map((letter, index) => ({
      setup,
      task: `task-${index}`,
      repeat: 1,
      status: STATUSES[letter as keyof typeof STATUSES],
      sessionId: `id-${setup}-${index}`,
      cost: 0.002,
      inputTokens: 1000,
      cachedTokens: 800,
      outputTokens: 50,
      steps: 3,
      seconds: 2,
      failedCalls: {},
      ...extra,
    })),
  )
  const setups = Object.keys(results).map(name => ({ name }))
  const spent = trials.reduce((total, { cost }) => total + (cost ?? 0), 0)
  return summarise({ setups, trials, planned: planned ?? trials.length, spent })
}

const tasks = (count: number, solved: number, total = 1) => Array.from({ length: count }, () => ({ solved, total }))

// The expected values are SciPy's: binomtest(k, n).proportion_ci(method='wilson') and .pvalue.
test.for([
  [7, 12, 0.319511, 0.80674],
  [0, 12, 0, 0.242494],
  [225, 225, 0.983213, 1],
])('the interval for %i of %i', ([solved, total, low, high]) => {
  const interval = confidenceInterval([...tasks(solved, 1), ...tasks(total - solved, 0)])
  expect(interval).toEqual({ low: expect.closeTo(low, 5), high: expect.closeTo(high, 5) })
})

test.for([
  [6, 0, 0.03125],
  [8, 2, 0.109375],
  [0, 0, 1],
  [1050, 950, 0.026824],
])('the sign test of %i against %i', ([wins, losses, p]) => {
  expect(signTest(wins, losses)).toBeCloseTo(p, 5)
})

test('repeats narrow the interval only as far as they disagree', () => {
  const once = confidenceInterval([...tasks(5, 1), ...tasks(5, 0)])
  expect(confidenceInterval([...tasks(5, 10, 10), ...tasks(5, 0, 10)])).toEqual(once)
  expect(confidenceInterval([...tasks(5, 7, 10), ...tasks(5, 3, 10)]).low).toBeGreaterThan(once.low + 0.1)
})

test('many comparisons each need stronger evidence', () => {
  expect(corrected([0.04, 0.01, 0.03]).map(p => p.toFixed(2))).toEqual(['0.06', '0.03', '0.06'])
})

test("a provider's failure and a broken task count neither as wrong nor toward the means", () => {
  const report = reportOf({ flash: 'SSwPB' }, { failedCalls: { edit: 1, bash: 2 } })
  expect(report.setups[0]).toMatchObject({ solved: 2, total: 3, providerFailures: 1, brokenTasks: 1, steps: 9 })
  const text = reportText(report)
  expect(text).toMatch(/flash +2\/3 +67% +21-94% +\$0\.0020 +1,000 +80% +50 +3\.0 +2\.0 s/)
  expect(text).toContain('flash: bash 6, edit 3')
  expect(text).toContain("flash: 1 provider's failure (task-3)")
  expect(text).toContain('5 trials, for $0.010 in all.')
})

test('set-ups are compared task by task, and a small lead is within noise', () => {
  expect(reportText(reportOf({ a: 'wwwSSP', b: 'SSSwSS' }))).toContain(
    'b did better than a on 3 of 5 tasks, and worse on 1: within noise (p = 0.625).',
  )
  expect(reportOf({ a: 'SSSSSSS', b: 'wwwwwwS' }).comparisons).toMatchObject([{ ahead: 'a', withinNoise: false }])
})

test('a run with nothing judged, or no price, shows no made-up figure', () => {
  const report = reportOf({ down: 'PP', local: 'Sw' }, { cost: undefined }, 6)
  expect(report.setups).toMatchObject([{ rate: null }, { cost: null }])
  expect(reportText(report)).toContain('Unfinished: 4 of 6 trials.')
  expect(reportPage(report)).toContain('Tokens of one trial')
  expect(reportText(report) + reportPage(report)).not.toMatch(/NaN|Infinity|undefined/)
})

test("the page has a point for each set-up and each session's id, and what a model or test printed stays text", () => {
  const page = reportPage(reportOf({ a: 'Sw', b: 'ww' }, { detail: '</pre><script>', failedCalls: { '<img>': 1 } }))
  expect(page.match(/<circle/g)).toHaveLength(2)
  expect(page).toContain('<code>id-b-1</code>')
  expect(page).not.toMatch(/<script|<img/)
})
