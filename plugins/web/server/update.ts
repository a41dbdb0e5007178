import type { SessionUpdate } from '../../../client/updates.ts'
import type { SessionSummary } from '../../history/api.ts'

/** One line of the stream that a page follows a session by. */
export type Update =
  | (Extract<SessionUpdate, { type: 'start' }> & { session: SessionSummary })
  | Exclude<SessionUpdate, { type: 'start' }>
  /** What no log holds has changed: its title, or whether it is archived. */
  | { type: 'summary'; session: SessionSummary }
  | { type: 'alive' }
