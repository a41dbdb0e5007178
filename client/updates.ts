// How a session reaches a screen: as a stream of updates, over a Host's socket or the web page's HTTP.
import type { SessionClient, Snapshot } from '../plugins/agent/api.ts'
import type { LiveEvent, SessionEvent } from '../plugins/sessions/api.ts'

/** A page of stored events, oldest first. */
export interface EventPage {
  events: SessionEvent[]
  hasEarlier: boolean
}

export type SessionUpdate =
  /** The first. It has a page unless the stream goes on from a position. */
  | { type: 'start'; position: number; page?: EventPage }
  | { type: 'event'; event: SessionEvent | LiveEvent }
  /** While no Host runs the session, `isLive` is false and the snapshot holds what the log can tell. */
  | { type: 'snapshot'; snapshot: Snapshot; isLive: boolean }

export const PAGE_EVENTS = 150
/** How much is kept of what something prints while it runs. */
export const OUTPUT_TAIL = 4000
/** The stored events that no transcript shows, and so no page holds. */
export const BOOKKEEPING = ['epoch', 'inbox', 'inbox.withdrawn', 'context', 'usage'] as const

/** The live events that change nothing in a snapshot which a client does not fold for itself. */
const STREAMED: string[] = ['text', 'reasoning', 'discard', 'tool.output', 'run.output', 'commands']

export function pageOf(events: SessionEvent[]): EventPage {
  return { events, hasEarlier: events.length === PAGE_EVENTS }
}

/**
 * Passes on a running session's events after a position, and a new snapshot whenever they may have changed it. Settles
 * after the first snapshot, with the function that asks for another.
 */
export async function streamUpdates(
  session: SessionClient,
  { after, onUpdate }: { after: number; onUpdate(update: SessionUpdate): void },
): Promise<() => Promise<void>> {
  let latest = Promise.resolve()
  let next: Promise<void> | undefined
  // A `status` event has no position, so nothing would show that it has overtaken a snapshot.
  let lastStatus: Pick<Snapshot, 'working'> | undefined

  /** However many events ask for a snapshot while one is on its way, only one more follows. */
  function refresh(): Promise<void> {
    next ??= latest.then(async () => {
      next = undefined
      // A lost connection is reported by `disconnected`.
      const snapshot = await session.snapshot().catch(() => undefined)
      if (snapshot) onUpdate({ type: 'snapshot', snapshot: { ...snapshot, ...lastStatus }, isLive: true })
    })
    latest = next
    return next
  }

  await session.follow({
    after,
    onEvent(event) {
      if (event.type === 'status') lastStatus = event.data
      onUpdate({ type: 'event', event })
      if (event.seq !== undefined || !STREAMED.includes(event.type)) void refresh()
    },
  })
  await refresh()
  return refresh
}
