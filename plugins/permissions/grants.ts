import { rootOf } from '../../lib/root-session.ts'
import type { Answer } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Store } from '../store/api.ts'

const migrations = [
  `CREATE TABLE grants (
    workspace TEXT NOT NULL, rule TEXT NOT NULL, granted_at INTEGER NOT NULL, PRIMARY KEY (workspace, rule)
  ) STRICT`,
]

/** The lasting answers: a project's are rows of a table, and a session's are events in its log. */
export class Grants {
  readonly #store: Store
  readonly #workspace: string
  readonly #ofSession = new WeakMap<Session, Set<string>>()

  constructor(store: Store, workspace: string) {
    store.migrate({ owner: 'permissions', migrations })
    this.#store = store
    this.#workspace = workspace
  }

  /** Read each time, so that a revocation reaches a Host that is running. */
  ofProject(): { rule: string; grantedAt: number }[] {
    const query = 'SELECT rule, granted_at AS grantedAt FROM grants WHERE workspace = ? ORDER BY rule'
    return this.#store.sql<{ rule: string; grantedAt: number }>(query).all(this.#workspace)
  }

  ofSession(session: Session): Set<string> {
    const root = rootOf(session)
    const rules = this.#ofSession.get(root) ?? replay(root)
    this.#ofSession.set(root, rules)
    return rules
  }

  all(session: Session): string[] {
    return [...this.ofSession(session), ...this.ofProject().map(({ rule }) => rule)]
  }

  remember({ session, answer, rules }: { session: Session; answer: Answer; rules: string[] }): void {
    const { decision, scope } = answer
    if (decision !== 'allow' || (scope !== 'session' && scope !== 'project') || rules.length === 0) return
    rootOf(session).append({ type: 'permission.granted', actor: 'user', data: { rules, scope } })
    for (const rule of rules) {
      if (scope === 'session') this.ofSession(session).add(rule)
      else this.#store.sql('INSERT OR IGNORE INTO grants VALUES (?, ?, ?)').run(this.#workspace, rule, Date.now())
    }
  }

  /** False if there was no such grant. */
  revoke(rule: string, session?: Session): boolean {
    const removal = this.#store.sql('DELETE FROM grants WHERE workspace = ? AND rule = ?').run(this.#workspace, rule)
    const isRevoked = (session !== undefined && this.ofSession(session).delete(rule)) || removal.changes > 0
    if (isRevoked && session) rootOf(session).append({ type: 'permission.revoked', actor: 'user', data: { rule } })
    return isRevoked
  }
}

function replay(session: Session): Set<string> {
  const rules = new Set<string>()
  for (const event of session.events({ types: ['permission.granted', 'permission.revoked'] })) {
    if (event.type === 'permission.revoked') rules.delete(event.data.rule)
    else if (event.data.scope === 'session') for (const rule of event.data.rules) rules.add(rule)
  }
  return rules
}
