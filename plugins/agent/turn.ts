import { unlessAborted } from '../../lib/time.ts'
import type { CallPart, Delta, Models, Reply } from '../models/api.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { Agent, Ending, Turn } from './api.ts'
import type { Conversation } from './conversation.ts'
import type { Inbox } from './inbox.ts'
import { AGENT, type Prompt } from './prompt.ts'

/** How long a stopped turn waits for a tap that ignores its signal. */
const GRACE_MS = 500
/** By then the request has left, and the Host has nothing to do but wait. */
const THINKING_MS = 150

export interface TurnDependencies {
  hooks: Agent['hooks']
  inbox: Inbox
  prompt: Prompt
  models: Models
  tools: Tools
}

/** The steps of which the loop is made. */
export class RunningTurn implements Turn {
  readonly session: Session
  readonly signal: AbortSignal
  steps = 0
  ending: Ending | undefined
  draft = { text: '', reasoning: '' }
  /** Its next request counts on what is in the inbox. */
  isTakingMessages = true

  readonly #deps: TurnDependencies
  readonly #conversation: Conversation
  readonly #model: Actor
  #hasBegun = false
  /** Where the log stood when the prompt was last brought up to date. */
  #refreshedAt = 0

  constructor(deps: TurnDependencies, state: { session: Session; conversation: Conversation; signal: AbortSignal }) {
    this.session = state.session
    this.signal = state.signal
    this.#deps = deps
    this.#conversation = state.conversation
    this.#model = state.session.parent ? 'sub-agent' : 'model'
  }

  end(ending: Ending): void {
    this.ending ??= ending
  }

  async waitFor<T>(work: Promise<T>): Promise<T> {
    const result = await unlessAborted(this.signal, work, GRACE_MS)
    this.signal.throwIfAborted()
    return result
  }

  isSteered(): boolean {
    return this.#deps.inbox.waiting(this.session).some(({ data }) => data.mode === 'steer')
  }

  /** Takes the oldest message to begin with, and then every one that steers. Context goes ahead of them. */
  async takeMessages(): Promise<void> {
    const { session } = this
    const { hooks, inbox } = this.#deps
    if (this.ending) return
    this.isTakingMessages = true
    await this.#refreshPrompt()
    const due = inbox
      .waiting(session)
      .filter(({ data }, index) => data.mode === 'steer' || (index === 0 && !this.#hasBegun))
    this.#hasBegun = true
    for (const event of due) {
      const content = await this.waitFor(hooks.message.promise(event.data.content, this, event.actor))
      if (this.ending) return void inbox.withdraw(session, [event], AGENT)
      session.append({ type: 'user', actor: event.actor, data: { key: event.data.key, content } })
    }
    this.isTakingMessages = false
  }

  /** Undefined if the request failed and a tap has mended the cause. */
  async ask(): Promise<Reply | undefined> {
    const { session, signal } = this
    const { hooks, models } = this.#deps
    // A tap on `step` may have started an epoch, which lacks the standing context.
    if (session.position !== this.#refreshedAt) await this.#refreshPrompt()
    const logged = this.#conversation.request()
    if (!logged) throw new Error('A request needs an epoch.')
    const request = await this.waitFor(hooks.request.promise(logged, this))
    const onDelta = (delta: Delta): void => this.#stream(delta)
    try {
      const reply = await this.#whileThinking(
        models.ask({ session, purpose: 'turn', actor: this.#model, request, signal, onDelta }),
      )
      this.#record(reply.content, reply.finish)
      this.steps++
      return reply
    } catch (error) {
      this.#keepDraft()
      signal.throwIfAborted()
      if ((await this.waitFor(hooks.failure.promise(error, this))) === true) return undefined
      throw error
    }
  }

  async runCalls(calls: CallPart[]): Promise<void> {
    const { session, signal } = this
    await this.#deps.tools.callAll(calls.map(call => ({ ...call, session, signal, actor: this.#model })))
    signal.throwIfAborted()
  }

  async #whileThinking(reply: Promise<Reply>): Promise<Reply> {
    let over: AbortController | undefined
    const timer = setTimeout(() => {
      over = new AbortController()
      // What could not be prepared is done again when it is needed, and fails then.
      this.#deps.hooks.thinking.promise(this, over.signal).catch(() => {})
    }, THINKING_MS)
    try {
      return await reply
    } finally {
      clearTimeout(timer)
      over?.abort()
    }
  }

  async #refreshPrompt(): Promise<void> {
    await this.waitFor(this.#deps.prompt.refresh(this.session, this.#conversation))
    this.#refreshedAt = this.session.position
  }

  #stream(delta: Delta): void {
    if (delta.type === 'discard') {
      this.draft = { text: '', reasoning: '' }
      this.session.publish({ type: 'discard', data: {} })
    } else {
      this.draft[delta.type] += delta.text
      this.session.publish({ type: delta.type, data: { text: delta.text } })
    }
  }

  /** What the user has already read stays in the conversation. */
  #keepDraft(): void {
    const { text, reasoning } = this.draft
    const thought = reasoning ? [{ type: 'reasoning' as const, text: reasoning }] : []
    if (text) this.#record([...thought, { type: 'text', text }], 'interrupted')
    else if (reasoning) this.#stream({ type: 'discard' })
  }

  #record(content: Reply['content'], finish: Reply['finish'] | 'interrupted'): void {
    this.draft = { text: '', reasoning: '' }
    this.session.append({ type: 'assistant', actor: this.#model, data: { content, finish } })
  }
}
