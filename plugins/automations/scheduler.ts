import { messageOf } from '../../lib/errors.ts'
import type { Run } from './api.ts'
import { plan } from './definitions.ts'
import type { Dependencies } from './dependencies.ts'
import { claim, perform } from './perform.ts'
import { admit, recover } from './runs.ts'
import { isUpsetBySetback } from './schedule.ts'
import { findAutomation, runById, selectAutomations } from './tables.ts'

const TICK_MS = 1000
/** After a long sleep everything is due at once, and other processes must still get their turn at the database. */
const BATCH = 100

/** Looks at the clock every second. A timer set for the next tick would miss sleep, a change of the clock, and edits. */
export function keepTicking(deps: Dependencies): void {
  let lastProblem: string | undefined
  async function again(): Promise<void> {
    if (deps.signal.aborted) return
    const problem = await tick(deps).then(() => undefined, messageOf)
    if (problem && problem !== lastProblem) deps.service?.log(`Cannot fire schedules: ${problem}`)
    lastProblem = problem
    setTimeout(again, TICK_MS)
  }
  void again()
}

export async function tick(deps: Dependencies): Promise<void> {
  for (const run of await recover(deps)) report(deps, run)
  if (deps.signal.aborted) return
  replanAfterSetback(deps)
  queueDue(deps)
  startQueued(deps)
}

function replanAfterSetback(deps: Dependencies): void {
  const { store, now } = deps
  const fromTheFuture = store.sql<{ id: string; schedule: string; plannedAt: number }>(
    'SELECT id, schedule, planned_at AS plannedAt FROM automations WHERE planned_at > ?',
  )
  const upset = () =>
    fromTheFuture
      .all(now())
      .map(row => ({ ...row, schedule: JSON.parse(row.schedule) }))
      .filter(({ schedule, plannedAt }) => isUpsetBySetback(schedule, plannedAt - now()))
  if (upset().length === 0) return
  store.transaction(() => {
    for (const automation of upset()) plan(deps, automation)
  })
}

/** A run is recorded and its schedule moved on in one transaction, so a crash can neither lose nor double it. */
function queueDue(deps: Dependencies): void {
  const { store, now } = deps
  if (!store.sql('SELECT 1 FROM automations WHERE next_at <= ?').get(now())) return
  const runs = store.transaction(() =>
    selectAutomations(store, 'WHERE next_at <= ? ORDER BY next_at LIMIT ?', now(), BATCH).map(automation => {
      const scheduledFor = automation.nextRunAt ?? undefined
      plan(deps, automation, scheduledFor)
      return admit(deps, automation, { scheduledFor })
    }),
  )
  for (const run of runs) if (run.status === 'skipped') report(deps, run)
}

function startQueued(deps: Dependencies): void {
  const { store, config, inProgress, service, signal } = deps
  const oldest = store.sql<string>("SELECT id FROM automation_runs WHERE status = 'queued' ORDER BY seq").pluck()
  while (!signal.aborted && inProgress.size < config.maxConcurrent) {
    const id = oldest.get()
    if (!id) return
    const job = claim(deps, id)
    report(deps, runById(store, id))
    if (!job) continue
    perform(deps, job)
      .then(() => report(deps, runById(store, id)))
      .then(() => startQueued(deps))
      .catch(error => service?.log(`Cannot record run ${id}: ${messageOf(error)}`))
  }
}

function report({ store, service }: Dependencies, { id, automationId, status, detail }: Run): void {
  // The detail of other runs may hold what the model wrote.
  const why = status === 'skipped' ? ` ${detail}` : ''
  service?.log(`Run ${id} of "${findAutomation(store, automationId).name}": ${status}.${why}`)
}
