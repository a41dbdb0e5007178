import type { ListOptions, SessionSummary } from './api.ts'
import { summarise } from './summary.ts'
import { type Dependencies, labelsOf } from './tables.ts'

export async function list(deps: Dependencies, options: ListOptions): Promise<SessionSummary[]> {
  const { store, sessions } = deps
  const { workspace, search, archived = false, limit = -1, offset = 0 } = options
  const found = search?.trim() ? await (await import('./search.ts')).search(deps, search) : undefined
  const allArchived = store.sql<string>('SELECT session_id FROM history WHERE archived').pluck()
  const ids = found ?? (archived ? allArchived.all() : undefined)
  const end = limit < 0 ? undefined : offset + limit
  // Some of the latest will be left out, so it asks for more of them until enough remain.
  for (let asked = end && end * 2; ; asked *= 8) {
    const latest = sessions.list({ workspace, ids, topLevel: true, limit: asked })
    const labels = labelsOf(store, latest)
    const shown = latest.filter(({ id, claimedBy, hasMessage }) => {
      const label = labels.get(id)
      // Opening a front end and leaving it makes a session with nothing in it.
      return Boolean(label?.archived) === archived && (label?.title || claimedBy || hasMessage)
    })
    if (asked && latest.length === asked && shown.length < offset + limit) continue
    return shown.slice(offset, end).map(session => summarise(deps, session, labels.get(session.id)))
  }
}
