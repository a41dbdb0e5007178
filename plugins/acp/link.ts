import { EventEmitter, once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { Ending } from '../agent/api.ts'
import type { RemoteOpenOptions, RemoteSession } from '../hosts/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import { Approvals } from './approvals.ts'
import { fenced } from './content.ts'
import type { Editor } from './editor.ts'
import { Narrator } from './narrator.ts'
import type { Parts } from './parts.ts'

const HOST_EXIT_MS = 5000
const POLL_MS = 25

interface Options {
  editor: Editor
  /** How to open the session again. */
  reopen: RemoteOpenOptions & { sessionId: string; cwd: string }
  /** Something that the editor shows beside the transcript may have changed. */
  onChange(): void
}

/** Carries a session's events and approvals to the editor, and finds it another Host when one has gone. */
export class Link {
  readonly narrator: Narrator
  /** The session, if it is connected at this moment. */
  current: RemoteSession | undefined
  lastEnding: SessionEvent<'turn.end'> | undefined
  position = 0
  readonly #parts: Parts
  readonly #options: Options
  readonly #approvals: Approvals
  readonly #progress = new EventEmitter()
  #connecting: Promise<RemoteSession> | undefined

  constructor(parts: Parts, options: Options) {
    const { editor, reopen } = options
    this.#parts = parts
    this.#options = options
    this.narrator = new Narrator(editor, reopen.cwd)
    this.#approvals = new Approvals({ editor, narrator: this.narrator, cwd: reopen.cwd })
  }

  /** Follows a session that was just opened. */
  async begin(session: RemoteSession, { replay }: { replay: boolean }): Promise<void> {
    this.position = session.openedAt
    const log = this.#parts.sessions.log(session.sessionId)
    if (replay) this.narrator.replay(() => log.events({ before: session.openedAt + 1 }))
    await this.#attach(session)
  }

  async session(): Promise<RemoteSession> {
    if (!this.current) this.#connecting ??= this.#connect()
    return this.#connecting ?? (this.current as RemoteSession)
  }

  /** Waits until the session is idle and the editor has been told all that happened. Gives the last turn's ending. */
  async finish(session: RemoteSession, since: number): Promise<Ending | undefined> {
    await session.idle()
    const { position } = await session.snapshot()
    while (this.position < position && this.current === session) await once(this.#progress, 'change')
    return this.lastEnding && this.lastEnding.seq > since ? this.lastEnding.data : undefined
  }

  async stop(): Promise<void> {
    this.#approvals.withdrawAll()
    await this.current?.stop()
  }

  async close(): Promise<void> {
    const session = this.current
    this.current = undefined
    this.#approvals.withdrawAll()
    await session?.close()
  }

  /** A Host's plugins are fixed as it starts, so only another can load the project's. False if this one is in use. */
  async leaveHost(): Promise<boolean> {
    if ((await this.current?.snapshot())?.working) return false
    const owner = (): string | undefined => this.#parts.sessions.owner(this.#options.reopen.sessionId)
    const before = owner()
    await this.close()
    const isLeft = (): boolean => before === undefined || owner() !== before
    for (const deadline = Date.now() + HOST_EXIT_MS; !isLeft() && Date.now() < deadline; ) await delay(POLL_MS)
    return isLeft()
  }

  async #connect(): Promise<RemoteSession> {
    try {
      const session = await this.#parts.hosts.open(this.#options.reopen)
      await this.#attach(session)
      this.#options.onChange()
      return session
    } finally {
      this.#connecting = undefined
    }
  }

  async #attach(session: RemoteSession): Promise<void> {
    this.current = session
    void session.disconnected.then(error => {
      if (error && this.current === session) {
        this.current = undefined
        this.#approvals.withdrawAll()
        this.narrator.abandon()
      }
      this.#progress.emit('change')
    })
    for (const text of session.notices) this.#options.editor.say(fenced(text))
    await session.follow({ after: this.position, onEvent: event => this.#hear(event, session) })
    await this.#askWaiting(session)
  }

  /** The log also holds questions that a dead Host left, so only the Host can say which are waiting. */
  async #askWaiting(session: RemoteSession): Promise<void> {
    for (const approval of (await session.snapshot()).approvals) {
      this.#approvals.ask(approval, session).catch(ignoreLostHost)
    }
  }

  #hear(event: SessionEvent | LiveEvent, session: RemoteSession): void {
    this.narrator.tell(event)
    if (event.type === 'approval.asked') this.#askWaiting(session).catch(ignoreLostHost)
    else if (event.type === 'approval.answered') this.#approvals.withdraw(event.data.id)
    else if (event.type === 'turn.end') this.lastEnding = event
    if (event.type === 'settings' || event.type === 'turn.end') this.#options.onChange()
    if (event.seq === undefined) return
    this.position = event.seq
    this.#progress.emit('change')
  }
}

/** For work in the background. The prompt that is running, or else the next one, deals with the loss. */
export function ignoreLostHost(): void {}
