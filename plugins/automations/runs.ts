// The record of runs. Every change of status is one transaction, so any number of processes may share it.
import { randomUUID } from 'node:crypto'
import type { Outcome } from '../runner/api.ts'
import type { Automation, Run } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { runById, SELECT_RUNS } from './tables.ts'

const MAX_DETAIL = 4000

type Ending = Omit<Outcome, 'status'> & { status: Outcome['status'] | 'skipped' }

export const holdKey = (automationId: string): string => `automation:${automationId}`

/** Records a queued run, or a skipped one if another is open. A known `requestId` gives its run. */
export function admit(
  deps: Dependencies,
  { id: automationId, prompt }: Automation,
  { requestId, event, scheduledFor }: { requestId?: string; event?: string; scheduledFor?: number },
): Run {
  const { store, now } = deps
  const trigger: Run['trigger'] = scheduledFor !== undefined ? 'schedule' : event !== undefined ? 'event' : 'manual'
  return store.transaction(() => {
    const known = store
      .sql<Run>(`${SELECT_RUNS} WHERE automation_id = ? AND request_id = ?`)
      .get(automationId, requestId ?? null)
    if (known) return known
    if (trigger !== 'schedule') dropAbandonedTick(deps, automationId)
    const open = store.sql<Run>(`${SELECT_RUNS} WHERE automation_id = ? AND ended_at IS NULL`).get(automationId)
    const id = randomUUID()
    const state = open
      ? ['skipped', `Run ${open.id} had not ended.`, now(), null]
      : ['queued', null, null, event ?? null]
    store
      .sql(`INSERT INTO automation_runs (id, automation_id, trigger, request_id, host_id, scheduled_for, created_at, prompt,
        status, detail, ended_at, event) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
      .run(id, automationId, trigger, requestId ?? null, store.hostId, scheduledFor ?? null, now(), prompt, ...state)
    return runById(store, id)
  })
}

/** A tick that waits for a service which has stopped must not keep the user from running it by hand. */
function dropAbandonedTick(deps: Dependencies, automationId: string): void {
  const { store } = deps
  const owner = store
    .sql<string>(
      "SELECT host_id FROM automation_runs WHERE automation_id = ? AND ended_at IS NULL AND trigger = 'schedule'",
    )
    .pluck()
    .get(automationId)
  if (owner && !store.isHostAlive(owner)) dropQueued(deps, automationId, 'A run on request took its place.')
}

export function dropQueued(deps: Dependencies, automationId: string, detail: string): void {
  const queued = deps.store.sql<string>(
    "SELECT id FROM automation_runs WHERE automation_id = ? AND ended_at IS NULL AND status = 'queued'",
  )
  for (const id of queued.pluck().all(automationId)) end(deps, id, { status: 'skipped', detail })
}

/** The first ending stands. The event's payload is let go, since the session has it. */
export function end({ store, now }: Dependencies, id: string, { status, detail, tokens = 0 }: Ending): void {
  store
    .sql(
      'UPDATE automation_runs SET status = ?, detail = ?, tokens = ?, ended_at = ?, event = NULL WHERE id = ? AND ended_at IS NULL',
    )
    .run(status, detail?.slice(0, MAX_DETAIL) || null, Math.round(tokens), now(), id)
}

/** Marks the runs whose owner has died as interrupted, and returns them. */
export async function recover(deps: Dependencies): Promise<Run[]> {
  const { store, history } = deps
  const running = store.sql<{ id: string; hostId: string }>(
    "SELECT id, host_id AS hostId FROM automation_runs WHERE status = 'running'",
  )
  const recovered: Run[] = []
  for (const { id } of running.all().filter(({ hostId }) => !store.isHostAlive(hostId))) {
    const { sessionId } = runById(store, id)
    const session = sessionId ? await history?.get(sessionId).catch(() => undefined) : undefined
    // Its own process is still winding up, and the next run must not overlap that.
    if (session?.state === 'working') continue
    const detail = 'The process that had started it ended first.'
    end(deps, id, { status: 'interrupted', detail, tokens: await tokensOf(deps, sessionId) })
    recovered.push(runById(store, id))
  }
  return recovered
}

/** What a run that made no report has used, by its session's log. */
export async function tokensOf({ history }: Dependencies, sessionId: string | null): Promise<number> {
  const usage = sessionId ? await history?.usage(sessionId).catch(() => undefined) : undefined
  return usage ? usage.inputTokens + usage.outputTokens : 0
}
