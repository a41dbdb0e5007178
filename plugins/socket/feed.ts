import type { Socket } from 'node:net'
import type { Undo } from '../../host/api.ts'
import type { SessionClient, Snapshot } from '../agent/api.ts'
import type { LiveEvent, SessionEvent, SessionLog } from '../sessions/api.ts'

/** With this much unread, a client is sent nothing more until it has caught up. */
const MAX_BACKLOG = 1 << 20

interface Dependencies {
  socket: Socket
  send(event: SessionEvent | LiveEvent): void
  session: SessionClient
  log: SessionLog
}

/**
 * Sends a session's events to one client. The turn never waits for it and nothing piles up for it: a client that falls
 * behind is served from the log, and then told how the turn stands.
 */
export class Feed {
  readonly #deps: Dependencies
  #position = 0
  #unfollow: Undo | undefined
  #state: 'behind' | 'live' | 'stopped' = 'behind'

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  start(after: number): Promise<void> {
    this.#position = after
    return this.#catchUp()
  }

  stop(): void {
    this.#state = 'stopped'
    this.#unfollow?.()
  }

  async #catchUp(): Promise<void> {
    const { session, log } = this.#deps
    do {
      if (this.#isBackedUp()) await this.#drained()
      if (this.#state === 'stopped') return
      for (const event of log.events({ after: this.#position })) {
        this.#send(event)
        if (this.#isBackedUp()) break
      }
    } while (this.#isBackedUp())

    // Both are taken in the same instant, so the events that follow begin just where the snapshot ends.
    const early: (SessionEvent | LiveEvent)[] = []
    let onEvent = (event: SessionEvent | LiveEvent): void => void early.push(event)
    const [snapshot, unfollow] = await Promise.all([
      session.snapshot(),
      session.follow({ after: this.#position, onEvent: event => onEvent(event) }),
    ])
    this.#unfollow = unfollow
    if (this.#state !== 'behind') return unfollow()
    this.#state = 'live'
    for (const event of [...liveState(snapshot), ...early]) this.#send(event)
    onEvent = event => this.#sendLive(event)
  }

  #sendLive(event: SessionEvent | LiveEvent): void {
    if (this.#state !== 'live') return
    this.#send(event)
    if (!this.#isBackedUp()) return
    this.#state = 'behind'
    this.#unfollow?.()
    // It fails if the session has closed meanwhile. The client reads the rest from the log.
    this.#catchUp().catch(() => this.#deps.socket.end())
  }

  #send(event: SessionEvent | LiveEvent): void {
    const { socket, send } = this.#deps
    this.#position = event.seq ?? this.#position
    // Deltas that arrive together cost one write.
    if (!socket.writableCorked) {
      socket.cork()
      process.nextTick(() => socket.uncork())
    }
    send(event)
  }

  #isBackedUp(): boolean {
    return this.#deps.socket.writableLength > MAX_BACKLOG
  }

  #drained(): Promise<void> {
    const { socket } = this.#deps
    return new Promise(resolve => {
      const done = (): void => {
        socket.off('drain', done).off('close', done)
        if (socket.destroyed) this.stop()
        resolve()
      }
      if (socket.destroyed) done()
      else socket.on('drain', done).on('close', done)
    })
  }
}

/** Live events that bring a client up to date, whichever ones it has missed. */
function liveState({ working, draft, commands = [] }: Snapshot): LiveEvent[] {
  const events: LiveEvent[] = [
    { type: 'commands', data: { running: commands } },
    { type: 'status', data: { working } },
  ]
  if (working) events.push({ type: 'discard', data: {} })
  if (draft.reasoning) events.push({ type: 'reasoning', data: { text: draft.reasoning } })
  if (draft.text) events.push({ type: 'text', data: { text: draft.text } })
  return events
}
