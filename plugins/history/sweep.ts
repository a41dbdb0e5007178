import { existsSync, readdirSync, statSync } from 'node:fs'
import { messageOf } from '../../lib/errors.ts'
import { DAY_MS } from '../../lib/time.ts'
import { type Dependencies, outputsOf } from './tables.ts'

const SWEEP_MS = 250

/** Removes the outputs of sessions unused for `days`. It runs once a day, and leaves for later what takes too long. */
export async function sweep(deps: Dependencies, days: number): Promise<void> {
  const { store, host } = deps
  const today = new Date().toISOString().slice(0, 10)
  try {
    if (!existsSync(outputsOf(deps)) || store.sql('SELECT 1 FROM history_sweeps WHERE day = ?').get(today)) return
    const unused = readdirSync(outputsOf(deps)).filter(id => lastUse(deps, id) < Date.now() - days * DAY_MS)
    const { removeOutputs } = await import('./outputs.ts')
    const deadline = Date.now() + SWEEP_MS
    for (const id of unused) {
      if (Date.now() > deadline) return
      await removeOutputs(deps, id)
    }
    store.sql('REPLACE INTO history_sweeps VALUES (?)').run(today)
    store.sql('DELETE FROM history_sweeps WHERE day != ?').run(today)
  } catch (error) {
    host.warn(`Old outputs could not be removed: ${messageOf(error)}`)
  }
}

function lastUse(deps: Dependencies, id: string): number {
  const [session] = deps.sessions.list({ ids: [id] })
  if (!session) return statSync(outputsOf(deps, id), { throwIfNoEntry: false })?.mtimeMs ?? Date.now()
  return session.claimedBy && deps.store.isHostAlive(session.claimedBy) ? Date.now() : session.updatedAt
}
