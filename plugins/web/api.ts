import type { Snapshot } from '../agent/api.ts'
import type { SessionSummary } from '../history/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'

/** What the service's `web.open` gives. */
export interface SignInLink {
  /** Works once, for `expiresInSeconds`. */
  url: string
  port: number
  expiresInSeconds: number
}

/** A page of stored events, oldest first. */
export interface EventPage {
  events: SessionEvent[]
  hasEarlier: boolean
}

/** One line of the stream that a page follows a session by. */
export type Update =
  /** The first line. It has a page unless the stream goes on from a position. */
  | { type: 'start'; session: SessionSummary; position: number; page?: EventPage }
  | { type: 'event'; event: SessionEvent | LiveEvent }
  /** While no Host runs the session, `isLive` is false and the snapshot holds what the log can tell. */
  | { type: 'snapshot'; snapshot: Snapshot; isLive: boolean }
  | { type: 'alive' }
