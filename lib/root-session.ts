import type { Session } from '../plugins/sessions/api.ts'

/** The top of a session's open ancestors, or itself. */
export function rootOf(session: Session): Session {
  return session.parent ? rootOf(session.parent) : session
}
