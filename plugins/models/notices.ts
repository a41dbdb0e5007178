import type { Session } from '../sessions/api.ts'

export const ACTOR = 'plugin:models'
/** A server could otherwise fill the log, by naming a new thing in every chunk. */
const MAX_NOTICES = 50

const noticed = new WeakMap<Session, Set<string>>()

export function noticeOnce(session: Session | undefined, text: string): void {
  const given = (session && noticed.get(session)) ?? new Set<string>()
  if (!session || session.closed || given.has(text) || given.size >= MAX_NOTICES) return
  noticed.set(session, given.add(text))
  session.notify({ text, actor: ACTOR })
}
