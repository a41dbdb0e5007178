// The real scheduler on a real database, with an injected clock and a runner that the test ends by hand.
import { describe, expect, onTestFinished, test } from 'vitest'
import { openAutomations } from '../../plugins/automations/automations.ts'
import { tick } from '../../plugins/automations/scheduler.ts'
import storePlugin from '../../plugins/store/index.ts'
import { temporaryFolder } from '../support/project.ts'

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000]
const everyMinute = { kind: 'interval', seconds: 60 }
const cron = (expression, timezone = 'America/New_York') => ({ kind: 'cron', expression, timezone })

async function bench(start = '2025-06-02T12:00:00Z') {
  const home = temporaryFolder()
  const { store } = await storePlugin.setup({ host: { home }, onDispose: onTestFinished }, { synchronous: 'normal' })
  const world = { time: Date.parse(start), trusted: true, restoredAt: undefined, outcome: { status: 'completed' } }
  const started = []
  const deps = {
    store,
    trust: { isTrusted: () => world.trusted },
    backup: { restoredAt: () => world.restoredAt },
    runner: {
      start: ({ job }) =>
        new Promise(finish => {
          started.push({ job, finish, at: new Date(world.time).toISOString().slice(5, 16) })
          if (world.outcome) finish(world.outcome)
        }),
    },
    config: { maxConcurrent: 2, timeoutSeconds: 3600, dailyTokenBudget: 1000 },
    now: () => world.time,
    signal: new AbortController().signal,
    inProgress: new Set(),
  }
  const automations = openAutomations(deps)
  async function jump(ms) {
    world.time += ms
    await tick(deps)
    await new Promise(setImmediate)
  }
  return {
    world,
    deps,
    started,
    automations,
    jump,
    times: () => started.map(({ at }) => at),
    create: (schedule, more = {}) =>
      automations.create({ name: 'a', workspace: home, prompt: 'Go.', schedule, ...more }),
    statuses: async (id = 'a') => (await automations.runs({ id })).runs.map(({ status }) => status).reverse(),
    async pass(ms, step = 10 * MINUTE) {
      for (let left = ms; left > 0; left -= step) await jump(step)
    },
  }
}

describe('daylight saving', () => {
  test.each([
    [
      'a time that is skipped runs as the clocks go forward',
      '2025-03-08T00:00:00Z',
      '30 2 * * *',
      ['03-08T07:30', '03-09T07:00', '03-10T06:30'],
    ],
    [
      'a time that repeats runs once',
      '2025-11-01T00:00:00Z',
      '30 1 * * *',
      ['11-01T05:30', '11-02T05:30', '11-03T06:30'],
    ],
    [
      'the time on the wall is kept',
      '2025-03-08T00:00:00Z',
      '0 9 * * *',
      ['03-08T14:00', '03-09T13:00', '03-10T13:00'],
    ],
  ])('%s', async (_, start, expression, expected) => {
    const { create, pass, times } = await bench(start)
    await create(cron(expression))
    await pass(3 * DAY)
    expect(times()).toEqual(expected)
  })

  test('a schedule made in the repeated hour is due in the future', async () => {
    const { create, world } = await bench('2025-11-02T06:10:00Z')
    const { nextRunAt } = await create(cron('*/15 * * * *'))
    expect(nextRunAt - world.time).toBeGreaterThan(0)
    expect(nextRunAt - world.time).toBeLessThanOrEqual(HOUR)
  })
})

test('the ticks missed in sleep merge into one, and the beat is kept', async () => {
  const { create, jump, times, automations } = await bench()
  await create({ kind: 'interval', seconds: 3600 })
  await jump(59 * MINUTE)
  expect(times()).toEqual([])
  await jump(30 * DAY + 21 * MINUTE)
  await jump(MINUTE)
  expect(times()).toEqual(['07-02T13:20'])
  expect((await automations.get('a')).nextRunAt).toBe(Date.parse('2025-07-02T14:00:00Z'))
})

describe('a clock set back', () => {
  test('by an hour repeats no cron tick', async () => {
    const { create, pass, jump, times } = await bench()
    await create(cron('30 12 * * *', 'UTC'))
    await pass(HOUR)
    await jump(-HOUR)
    await pass(25 * HOUR)
    expect(times()).toEqual(['06-02T12:30', '06-03T12:30'])
  })

  test.each([
    [cron('0 * * * *', 'UTC'), '06-02T13:00'],
    [{ kind: 'interval', seconds: 3600 }, '06-02T13:00'],
  ])('from a wrong year does not stall %j', async (schedule, expected) => {
    const { create, pass, jump, times } = await bench('2026-06-02T12:00:00Z')
    await create(schedule)
    await jump(-365 * DAY)
    await pass(HOUR)
    expect(times()).toEqual([expected])
  })
})

test('a run that overlaps is skipped, and a blocked one does not hold up the next', async () => {
  const { create, jump, world, started, statuses, automations } = await bench()
  world.outcome = undefined
  await create(everyMinute)
  await jump(MINUTE)
  await jump(MINUTE)
  expect((await automations.run({ id: 'a' })).status).toBe('skipped')
  started[0].finish({ status: 'blocked' })
  await jump(1)
  await jump(MINUTE)
  expect(await statuses()).toEqual(['blocked', 'skipped', 'skipped', 'running'])
})

test('only a bounded number run at once, and a waiting run follows its definition', async () => {
  const { create, jump, world, started, statuses, automations } = await bench()
  world.outcome = undefined
  for (const name of 'abcd') await create(everyMinute, { name })
  await jump(MINUTE)
  expect(started).toHaveLength(2)
  await automations.enable({ id: 'c', enabled: false })
  await automations.update({ id: 'd', changes: { prompt: 'New.' } })
  started[0].finish({ status: 'completed' })
  await jump(1)
  expect(started.map(({ job }) => job.prompt)).toEqual(['Go.', 'Go.', 'New.'])
  expect(await statuses('c')).toEqual(['skipped'])
  expect((await automations.runs({ id: 'd' })).runs[0].prompt).toBe('New.')
})

test("a run gets what is left of the day's tokens, and the next day starts afresh", async () => {
  const { create, pass, jump, world, started, statuses } = await bench('2025-06-02T12:05:00Z')
  world.outcome = { status: 'completed', tokens: 600 }
  await create(everyMinute, { options: { tokenBudget: 900 } })
  await pass(3 * MINUTE, MINUTE)
  await jump(DAY)
  expect(await statuses()).toEqual(['completed', 'completed', 'skipped', 'completed'])
  expect(started.map(({ job }) => job.options)).toEqual(
    [900, 400, 900].map(tokenBudget => ({ tokenBudget, timeoutSeconds: 3600 })),
  )
})

test('trust is checked at creation and at each run', async () => {
  const { create, jump, world, started, automations } = await bench()
  await create(everyMinute)
  world.trusted = false
  await expect(create(everyMinute, { name: 'b' })).rejects.toThrow('is not trusted')
  await jump(MINUTE)
  expect(started).toEqual([])
  expect((await automations.runs({ id: 'a' })).runs).toMatchObject([
    { status: 'skipped', detail: expect.stringContaining('trust add') },
  ])
})

test('a restore pauses the schedules until they are enabled again', async () => {
  const { create, jump, world, deps, started, automations } = await bench()
  await create(everyMinute)
  await automations.queue({ id: 'a' })
  world.restoredAt = ++world.time
  openAutomations(deps)
  await jump(HOUR)
  expect([(await automations.get('a')).status, started]).toEqual(['disabled', []])
  await automations.enable({ id: 'a', enabled: true })
  openAutomations(deps)
  await jump(MINUTE)
  expect(started).toHaveLength(1)
})

test('pages say whether there is more', async () => {
  const { create, automations } = await bench()
  for (const name of 'cab') await create({ kind: 'manual' }, { name })
  expect(await automations.list({ limit: 2 })).toMatchObject({
    automations: [{ name: 'a' }, { name: 'b' }],
    hasMore: true,
    nextOffset: 2,
  })
  expect(await automations.list({ limit: 1, offset: 2 })).toMatchObject({
    automations: [{ name: 'c' }],
    hasMore: false,
    nextOffset: null,
  })
})

test('two updates at once both count', async () => {
  const { create, automations } = await bench()
  await create(everyMinute)
  await Promise.all(
    [{ prompt: 'New.' }, { options: { maxTurns: 3 } }].map(changes => automations.update({ id: 'a', changes })),
  )
  expect(await automations.get('a')).toMatchObject({ prompt: 'New.', options: { maxTurns: 3 } })
})

test.each([
  [{ kind: 'interval', seconds: 59 }, 'schedule.seconds'],
  [cron('* * * * * *'), 'five fields'],
  [cron('61 * * * *'), 'five fields'],
  [cron('0 0 31 2 *'), 'never comes'],
  [cron('2030-01-01T00:00:00'), 'five fields'],
  [cron('0 0 * * *', 'Mars/Olympus'), 'no time zone "Mars/Olympus"'],
])('refuses %j', async (schedule, message) => {
  await expect((await bench()).create(schedule)).rejects.toThrow(message)
})

test.each(['@daily', ' 0  9\t* * mon-fri '])('takes %j', async expression => {
  expect((await (await bench()).create(cron(expression))).nextRunAt).toBeGreaterThan(0)
})
