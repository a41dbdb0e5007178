import type { Agent } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { LateChanges } from './describe.ts'

interface Debt {
  find: LateChanges
  finding?: Promise<string | undefined>
  text?: string | undefined
}

/** Finds a large repository's changes while the model thinks, for its next request. Returns how to owe a session that. */
export function tellChangesLate(agent: Agent): (session: Session, find: LateChanges) => void {
  const debts = new WeakMap<Session, Debt>()
  agent.hooks.thinking.tapPromise('bearings', async ({ session, steps }, over) => {
    const debt = debts.get(session)
    // What git finds after the first reply may be the model's own work.
    if (!debt || steps > 0) return
    debt.finding = debt.find(over)
    const text = await debt.finding
    if (!over.aborted) debt.text = text
  })
  agent.addContext({ topic: 'changes', render: session => debts.get(session)?.text })
  agent.hooks.turnDone.tapPromise('bearings', async (_ending, { session }) => {
    const debt = debts.get(session)
    debts.delete(session)
    await debt?.finding
  })
  return (session, find) => void debts.set(session, { find })
}
