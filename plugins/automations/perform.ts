import { existsSync } from 'node:fs'
import { codeOf, messageOf } from '../../lib/errors.ts'
import type { Job, Outcome } from '../runner/api.ts'
import type { Automation } from './api.ts'
import type { Dependencies } from './dependencies.ts'
import { end, holdKey, tokensOf } from './runs.ts'
import { findAutomation, runById } from './tables.ts'

/** Makes a queued run this Host's, by the definition as it is now. Undefined if it is taken, or has to be skipped. */
export function claim(deps: Dependencies, runId: string): Job | undefined {
  const { store, config, now } = deps
  return store.transaction(() => {
    const run = runById(store, runId)
    if (run.status !== 'queued') return undefined
    const automation = findAutomation(store, run.automationId)
    const { dailyTokenBudget = config.dailyTokenBudget, queue, ...own } = automation.options
    const tokensLeft = dailyTokenBudget - tokensToday(deps, automation.id)
    const detail = obstacle(deps, automation) ?? (tokensLeft > 0 ? undefined : budgetSpent(dailyTokenBudget))
    if (detail) return void end(deps, runId, { status: 'skipped', detail })

    const { id: automationId, workspace, prompt } = automation
    const event = store
      .sql<string | null>(
        "UPDATE automation_runs SET status = 'running', host_id = ?, started_at = ?, prompt = ? WHERE id = ? RETURNING event",
      )
      .pluck()
      .get(store.hostId, now(), prompt, runId)
    const tokenBudget = Math.min(own.tokenBudget ?? Infinity, tokensLeft)
    const options = { timeoutSeconds: config.timeoutSeconds, ...own, tokenBudget }
    return { runId, automationId, workspace, prompt, event: event ?? undefined, options, ...(queue && { queue }) }
  })
}

function budgetSpent(budget: number): string {
  return `Its daily budget of ${budget} tokens is spent. Wait for tomorrow, or raise --daily-token-budget.`
}

function obstacle({ trust }: Dependencies, { workspace }: Automation): string | undefined {
  if (!existsSync(workspace)) {
    return `There is no folder at ${workspace}. Name its new place with "automation update --workspace".`
  }
  if (!trust.isTrusted(workspace)) return `${workspace} is no longer trusted. Run "dscode trust add" there.`
  return undefined
}

function tokensToday({ store, now }: Dependencies, automationId: string): number {
  const day = new Date(now())
  const spent = store.sql<number>(
    'SELECT total(tokens) FROM automation_runs WHERE automation_id = ? AND started_at >= ? AND started_at < ?',
  )
  return spent.pluck().get(automationId, day.setHours(0, 0, 0, 0), day.setHours(24)) ?? 0
}

/** Does a claimed job, and records how it ended. */
export function perform(deps: Dependencies, job: Job): Promise<void> {
  const work = outcomeOf(deps, job)
    .then(async outcome => {
      const tokens = outcome.tokens ?? (await tokensOf(deps, runById(deps.store, job.runId).sessionId))
      end(deps, job.runId, { ...outcome, tokens })
    })
    .finally(() => deps.inProgress.delete(work))
  deps.inProgress.add(work)
  return work
}

async function outcomeOf(deps: Dependencies, job: Job): Promise<Outcome> {
  const { runner, signal } = deps
  if (!runner) return { status: 'failed', detail: 'No row provides the "runner" service. Enable that row.' }
  try {
    const outcome = await runner.start({ job, signal, onSession: id => noteSession(deps, job, id) })
    const wasStopped = outcome.status === 'interrupted' && signal.aborted
    // A job's detail says what became of it on its worker.
    return wasStopped && !job.queue ? { ...outcome, detail: 'The process that had started it was stopped.' } : outcome
  } catch (error) {
    return { status: 'failed', detail: messageOf(error) }
  }
}

function noteSession({ store, history }: Dependencies, { runId, automationId }: Job, sessionId: string): void {
  store.transaction(() => {
    store.sql('UPDATE automation_runs SET session_id = ? WHERE id = ?').run(sessionId, runId)
    const { name, status } = findAutomation(store, automationId)
    if (status === 'retired') return
    const reason = `It is a run of the automation "${name}". Delete that first.`
    try {
      history?.hold({ id: sessionId, key: holdKey(automationId), reason })
    } catch (error) {
      // Another runner may keep its sessions in another home.
      if (codeOf(error) !== 'SESSION_UNKNOWN') throw error
    }
  })
}
