import { setTimeout as sleep } from 'node:timers/promises'
import type { Automations, Page, Run, RunRequest } from './api.ts'
import { create, disable, enable, pauseRestored, retire, update } from './definitions.ts'
import type { Dependencies } from './dependencies.ts'
import { pageSchema, requestSchema, valid } from './input.ts'
import { claim, perform } from './perform.ts'
import { admit, recover } from './runs.ts'
import { findAutomation, findLiving, migrations, runById, SELECT_RUNS, selectAutomations } from './tables.ts'

const POLL_MS = 200

export function openAutomations(deps: Dependencies): Automations {
  const { store } = deps
  store.migrate({ owner: 'automations', migrations })
  pauseRestored(deps)
  return {
    create: definition => create(deps, definition),
    update: ({ id, changes }) => update(deps, id, changes),
    enable: async ({ id, enabled }) => (enabled ? enable(deps, id) : disable(deps, id)),
    delete: async ({ id }) => retire(deps, id),
    run: request => runHere(deps, request),

    async queue(request) {
      const { id, ...rest } = await valid(requestSchema, request)
      await recover(deps)
      return store.transaction(() => admit(deps, findLiving(store, id), rest))
    },

    async get(id) {
      await recover(deps)
      return findAutomation(store, id)
    },

    async list({ workspace = null, retired = false, ...query } = {}) {
      const { limit, offset } = await valid(pageSchema, query)
      await recover(deps)
      const clauses =
        "WHERE (status = 'retired') = ? AND workspace = coalesce(?, workspace) ORDER BY name, id LIMIT ? OFFSET ?"
      const found = selectAutomations(store, clauses, Number(retired), workspace, limit + 1, offset)
      return { automations: found.slice(0, limit), ...pageOf(found, { limit, offset }) }
    },

    async runs({ id, ...query }) {
      const { limit, offset } = await valid(pageSchema, query)
      await recover(deps)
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

async function runHere(deps: Dependencies, request: RunRequest): Promise<Run> {
  const { store, signal } = deps
  const { id, ...rest } = await valid(requestSchema, request)
  await recover(deps)
  // Claimed as it is admitted, or else the service might take it and run it in another environment.
  const { runId, job } = store.transaction(() => {
    const run = admit(deps, findLiving(store, id), rest)
    return { runId: run.id, job: claim(deps, run.id) }
  })
  if (job) await perform(deps, job)
  // Another caller gave the same request id first.
  while (runById(store, runId).endedAt === null) {
    await sleep(POLL_MS, undefined, { signal })
    await recover(deps)
  }
  return runById(store, runId)
}
