import { DscodeError, usageError } from '../../lib/errors.ts'
import type { History, SessionSummary } from './api.ts'
import { removeOutputs } from './outputs.ts'
import { unindex } from './search.ts'
import { summaryOf } from './summary.ts'
import type { Dependencies } from './tables.ts'

const IN_USE: Record<SessionSummary['state'], string | undefined> = {
  working: 'it is working. Stop it, or let it finish',
  waiting: 'it is waiting for an approval. Stop it, or let it finish',
  open: 'it is open in a running dscode process. Leave it there first',
  closed: undefined,
}

export async function deleteSession(deps: Dependencies, id: string, hooks: History['hooks']): Promise<void> {
  const { store, sessions } = deps
  requireExactId(id, sessions.find(id).id)
  for (const member of sessions.family(id)) {
    refuseFor(reasonToKeep(deps, member) ?? (await hooks.delete.promise(summaryOf(deps, member))), id, member)
  }
  await unindex(store, id)
  // Judged again under the write lock, so that no Host can claim the session in between.
  const family = store.transaction(() => {
    const members = sessions.family(id)
    for (const member of members) refuseFor(reasonToKeep(deps, member), id, member)
    const summaries = members.map(member => summaryOf(deps, member))
    sessions.erase(id)
    return summaries
  })
  for (const member of family) await removeOutputs(deps, member.id)
  emptyJournal(deps)
  for (const member of family) await hooks.deleted.promise(member)
}

export function checkDelete(deps: Dependencies, id: string): void {
  // One that has gone already is passed over.
  for (const { id: member } of deps.sessions.list({ ids: deps.sessions.family(id) })) {
    const isIdle = summaryOf(deps, member).state === 'open'
    refuseFor(isIdle ? holdOn(deps, member) : reasonToKeep(deps, member), id, member)
  }
}

/** The journal still holds the old pages. Running turns cannot write while this waits, so it gives up soon. */
function emptyJournal({ store: { database } }: Dependencies): void {
  const usual = database.pragma('busy_timeout', { simple: true })
  database.pragma('busy_timeout = 250')
  try {
    database.pragma('wal_checkpoint(TRUNCATE)')
  } finally {
    database.pragma(`busy_timeout = ${usual}`)
  }
}

export function requireExactId(given: string, id: string): void {
  if (given !== id) throw usageError(`Deleting needs the exact id: ${id}.`)
}

function reasonToKeep(deps: Dependencies, id: string): string | undefined {
  return IN_USE[summaryOf(deps, id).state] ?? holdOn(deps, id)
}

function holdOn({ store }: Dependencies, id: string): string | undefined {
  return store.sql<string>('SELECT reason FROM history_holds WHERE session_id = ?').pluck().get(id)
}

function refuseFor(reason: string | undefined, id: string, member: string): void {
  if (reason === undefined) return
  const because = member === id ? '' : `, because of its child ${member}`
  const message = `Session ${id} cannot be deleted${because}: ${reason.replace(/\.$/, '')}.`
  throw new DscodeError('SESSION_KEPT', { message })
}
