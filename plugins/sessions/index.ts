import { randomUUID } from 'node:crypto'
import { SyncHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Store } from '../store/api.ts'
import type { Session, Sessions } from './api.ts'
import { StoredLog } from './log.ts'
import { familyOf, findRow, latestRow, listSessions, type SessionRow, toInfo, workspacesOf } from './lookup.ts'
import { migrations } from './migrations.ts'
import { OwnedSession } from './session.ts'
import { verify } from './verify.ts'

export default definePlugin({
  needs: ['store'],
  provides: ['sessions'],
  config: noConfig,
  setup({ store, host }) {
    store.migrate({ owner: 'sessions', migrations })
    const hooks: Sessions['hooks'] = {
      commit: new SyncHook(['event', 'session']),
      event: new SyncHook(['event', 'session']),
    }
    const reported = new Set<string>()
    const open = new Map<string, Session>()

    /** Once for each fault, since the warning may become an event that meets the same fault. */
    function warnOnce(text: string): void {
      if (reported.has(text) || reported.size >= 10) return
      reported.add(text)
      host.warn(text)
    }

    function onListenerError(error: unknown): void {
      warnOnce(`A plugin failed while following a session: ${messageOf(error)}`)
    }

    function onDamage({ id, seq }: { id: string; seq: number }): void {
      warnOnce(`Event ${seq} of session ${id} is damaged, so it was skipped. The other events are used.`)
    }

    function own(row: SessionRow, cwd: string, parent?: Session): Session {
      const session = new OwnedSession({
        ...toInfo(row),
        head: row.head,
        store,
        hooks,
        cwd,
        parent,
        onListenerError,
        onDamage,
      })
      open.set(session.id, session)
      session.subscribe(({ type }) => type === 'closed' && open.delete(session.id))
      return session
    }

    const sessions: Sessions = {
      hooks,
      create({ workspace, parent, actor = 'user', id = randomUUID() }) {
        const now = Date.now()
        const insert = store.sql(
          'INSERT INTO sessions (id, workspace, parent_id, created_at, updated_at, head, owner) VALUES (?, ?, ?, ?, ?, ?, ?)',
        )
        return store.transaction(() => {
          insert.run(id, workspace, parent?.id ?? null, now, now, id, store.hostId)
          const session = own(findRow(store, id), workspace, parent)
          session.append({ type: 'session', actor, data: { workspace, parentId: parent?.id } })
          return session
        })
      },
      claim({ id, cwd }) {
        const row = store.transaction(() => claimRow(store, id))
        return own(row, cwd ?? row.workspace, open.get(row.parent_id ?? ''))
      },
      find: id => toInfo(findRow(store, id)),
      latest(workspace) {
        const row = latestRow(store, workspace)
        return row && toInfo(row)
      },
      active: since =>
        store
          .sql<SessionRow>('SELECT * FROM sessions WHERE updated_at >= ? OR owner IS NOT NULL')
          .all(since)
          .map(toInfo),
      log: id => new StoredLog({ store, id, onDamage }),
      owner(id) {
        const { owner } = findRow(store, id)
        return owner && store.isHostAlive(owner) ? owner : undefined
      },
      verify: id => verify(store, id),
      list: filter => listSessions(store, filter),
      workspaces: () => workspacesOf(store),
      family: id => familyOf(store, id),
      count({ id, type, after }) {
        const count = store.sql<number>('SELECT count(*) FROM events WHERE session_id = ? AND type = ? AND seq > ?')
        return count.pluck().get(id, type, after) ?? 0
      },
      erase: id => void store.transaction(() => store.sql('DELETE FROM sessions WHERE id = ?').run(id)),
    }
    return { sessions }
  },
})

function claimRow(store: Store, id: string): SessionRow {
  const row = findRow(store, id)
  if (row.owner && store.isHostAlive(row.owner)) {
    throw new DscodeError('SESSION_BUSY', {
      message: `Session ${row.id} is in use by another dscode process (pid ${Number.parseInt(row.owner, 10)}).`,
      hint: 'Wait for it to finish, or stop it first.',
      exitCode: 3,
    })
  }
  store.sql('UPDATE sessions SET owner = ? WHERE id = ?').run(store.hostId, row.id)
  return row
}
