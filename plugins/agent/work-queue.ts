import { setMaxListeners } from 'node:events'
import { messageOf } from '../../lib/errors.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Ending, InboxMessage } from './api.ts'
import { Conversation } from './conversation.ts'
import { runLoop } from './loop.ts'
import { AGENT } from './prompt.ts'
import { recover, settleLeftovers } from './recovery.ts'
import { RunningTurn, type TurnDependencies } from './turn.ts'

export interface WorkQueueDependencies extends TurnDependencies {
  mask(text: string): string
  /** For a failure that cannot be written to the session's log. */
  onFault(error: unknown): void
}

/** Does one open session's work, a piece at a time: its turns, and what must happen between them. */
export class WorkQueue {
  readonly session: Session
  readonly conversation: Conversation
  turn: RunningTurn | undefined

  readonly #deps: WorkQueueDependencies
  /** One for each piece of work that is running or waiting to. */
  readonly #controllers = new Set<AbortController>()
  #queue: Promise<unknown> = Promise.resolve()
  #isTurnScheduled = false
  #isClosing = false

  constructor(deps: WorkQueueDependencies, session: Session) {
    this.session = session
    this.conversation = Conversation.load(session)
    this.#deps = deps
    session.subscribe(event => event.seq !== undefined && this.conversation.apply(event))
    recover(session, this.conversation)
  }

  get working(): boolean {
    return this.#controllers.size > 0
  }

  /** Makes sure that a turn will look at the inbox. */
  wake(): void {
    if (this.#isTurnScheduled || this.#isClosing) return
    this.#isTurnScheduled = true
    this.exclusive(async signal => {
      this.#isTurnScheduled = false
      if (!signal.aborted && this.#hasMessages()) await this.#runTurn(signal)
      if (this.#hasMessages()) this.wake()
    }).catch(this.#deps.onFault)
  }

  exclusive<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController()
    // Every process that a turn leaves running listens to its signal.
    setMaxListeners(0, controller.signal)
    if (this.#controllers.add(controller).size === 1) this.session.publish({ type: 'status', data: { working: true } })
    const done = this.#queue
      .then(() => work(controller.signal))
      .finally(() => {
        this.#controllers.delete(controller)
        if (!this.working) this.session.publish({ type: 'status', data: { working: false } })
      })
    this.#queue = done.catch(() => {})
    return done
  }

  async idle(): Promise<void> {
    while (this.working) await this.#queue
  }

  withdraw(key: string, actor: Actor): boolean {
    if (this.turn?.isTakingMessages) return false
    const { inbox } = this.#deps
    const wanted = inbox.waiting(this.session).filter(({ data }) => data.key === key)
    return inbox.withdraw(this.session, wanted, actor).length > 0
  }

  async stop(actor: Actor): Promise<InboxMessage[]> {
    const { inbox } = this.#deps
    const unsent = inbox.withdraw(this.session, inbox.waiting(this.session), actor)
    await this.#abort()
    return unsent
  }

  async close(): Promise<void> {
    this.#isClosing = true
    await this.#abort()
  }

  async #abort(): Promise<void> {
    for (const controller of this.#controllers) controller.abort()
    await this.#queue
  }

  #hasMessages(): boolean {
    return this.#deps.inbox.waiting(this.session).length > 0
  }

  async #runTurn(signal: AbortSignal): Promise<void> {
    const { session, conversation } = this
    const { hooks, inbox, mask } = this.#deps
    const [first] = inbox.waiting(session)
    const start = session.append({ type: 'turn.start', actor: first?.actor ?? AGENT, data: {} })
    const turn = new RunningTurn(this.#deps, { session, conversation, signal })
    this.turn = turn
    const ending = await runLoop(turn, hooks).catch(
      (error): Ending =>
        signal.aborted ? { reason: 'aborted' } : { reason: 'error', message: mask(messageOf(error)) },
    )
    this.turn = undefined
    if (conversation.unansweredCalls.length > 0) settleLeftovers(session, conversation, start.seq)
    // A turn that ended before it took its message would otherwise be started again, for ever.
    const untaken = signal.aborted ? [] : inbox.waiting(session).filter(({ seq }) => seq === first?.seq)
    inbox.withdraw(session, untaken, AGENT)
    session.append({ type: 'turn.end', actor: AGENT, data: ending })
    await hooks.turnDone.promise(ending, turn).catch(error => {
      session.notify({ text: `A plugin failed after the turn: ${mask(messageOf(error))}`, actor: AGENT })
    })
  }
}
