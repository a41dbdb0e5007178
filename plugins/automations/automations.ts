import { setTimeout as sleep } from 'node:timers/promises'
import type { Automations, Page, Run, RunRequest } from './api.ts'
import { create, disable, enable, pauseRestored, retire, update } from './definitions.ts'
import { pageSchema, requestSchema, valid } from './input.ts'
import type { Parts } from './parts.ts'
import { claim, perform } from './perform.ts'
import { admit, recover } from './runs.ts'
import { findAutomation, findLiving, migrations, runById, SELECT_RUNS, selectAutomations } from './tables.ts'

const POLL_MS = 200

export function openAutomations(parts: Parts): Automations {
  const { store } = parts
  store.migrate({ owner: 'automations', migrations })
  pauseRestored(parts)
  return {
    create: definition => create(parts, definition),
    update: ({ id, changes }) => update(parts, id, changes),
    enable: async ({ id, enabled }) => (enabled ? enable(parts, id) : disable(parts, id)),
    delete: async ({ id }) => retire(parts, id),
    run: request => runHere(parts, request),

    async queue(request) {
      const { id, ...rest } = await valid(requestSchema, request)
      await recover(parts)
      return store.transaction(() => admit(parts, findLiving(store, id), rest))
    },

    async get(id) {
      await recover(parts)
      return findAutomation(store, id)
    },

    async list({ workspace = null, retired = false, ...query } = {}) {
      const { limit, offset } = await valid(pageSchema, query)
      await recover(parts)
      const clauses =
        "WHERE (status = 'retired') = ? AND workspace = coalesce(?, workspace) ORDER BY name, id LIMIT ? OFFSET ?"
      const found = selectAutomations(store, clauses, Number(retired), workspace, limit + 1, offset)
      return { automations: found.slice(0, limit), ...pageOf(found, { limit, offset }) }
    },

    async runs({ id, ...query }) {
      const { limit, offset } = await valid(pageSchema, query)
      await recover(parts)
      const newest = store.sql<Run>(`${SELECT_RUNS} WHERE automation_id = ? ORDER BY seq DESC LIMIT ? OFFSET ?`)
      const found = newest.all(findAutomation(store, id).id, limit + 1, offset)
      return { runs: found.slice(0, limit), ...pageOf(found, { limit, offset }) }
    },
  }
}

/** `found` holds one more than the limit if there is another page. */
function pageOf(found: unknown[], { limit, offset }: { limit: number; offset: number }): Page {
  const hasMore = found.length > limit
  return { hasMore, nextOffset: hasMore ? offset + limit : null }
}

async function runHere(parts: Parts, request: RunRequest): Promise<Run> {
  const { store, signal } = parts
  const { id, ...rest } = await valid(requestSchema, request)
  await recover(parts)
  // Claimed as it is admitted, or else the service might take it and run it in another environment.
  const { runId, job } = store.transaction(() => {
    const run = admit(parts, findLiving(store, id), rest)
    return { runId: run.id, job: claim(parts, run.id) }
  })
  if (job) await perform(parts, job)
  // Another caller gave the same request id first.
  while (runById(store, runId).endedAt === null) {
    await sleep(POLL_MS, undefined, { signal })
    await recover(parts)
  }
  return runById(store, runId)
}
