/** The top of a session's open ancestors, or itself. */
export function rootOf<Session extends { parent: Session | undefined }>(session: Session): Session {
  return session.parent ? rootOf(session.parent) : session
}
