import { callsOf, textOf } from '../../kit/content.ts'
import type { CallPart, Message, ModelRequest } from '../models/api.ts'
import type { SessionEvent, SessionLog } from '../sessions/api.ts'
import type { Epoch } from './api.ts'

const FOLDED = ['user', 'context', 'assistant', 'tool.result'] as const
const LOST = 'The result of this call was lost from the log. It may have taken effect, so check before you repeat it.'

/** What the model sees: a fold of the log from its latest epoch, and of nothing else. */
export class Conversation {
  epoch: Omit<Epoch, 'messages'> | undefined
  #messages: Message[] = []
  /** The latest text on each topic. */
  #topics = new Map<string, string>()
  /** The latest reply's calls, in order, with the results that are in. */
  #calls = new Map<string, { call: CallPart; result?: Message }>()
  /** Providers want results right after their calls, so what arrives in between waits here. */
  #held: Message[] = []

  static load(log: SessionLog, before?: number): Conversation {
    const conversation = new Conversation()
    const epoch = log.last({ type: 'epoch', before })
    if (epoch) conversation.apply(epoch)
    for (const event of log.events({ after: epoch?.seq, before, types: FOLDED })) conversation.apply(event)
    return conversation
  }

  get messages(): readonly Message[] {
    return this.#messages
  }

  get unansweredCalls(): CallPart[] {
    return [...this.#calls.values()].filter(({ result }) => !result).map(({ call }) => call)
  }

  latestOn(topic: string): string | undefined {
    return this.#topics.get(topic)
  }

  request(): ModelRequest | undefined {
    if (!this.epoch) return undefined
    const { connection, model, effort, system, tools } = this.epoch
    return { connection, model, effort, system, tools, messages: [...this.#messages] }
  }

  apply(event: SessionEvent): void {
    switch (event.type) {
      case 'epoch': {
        const { messages, ...epoch } = event.data
        this.epoch = epoch
        this.#messages = []
        this.#held = []
        this.#topics.clear()
        this.#calls.clear()
        for (const message of messages) this.#add(message)
        break
      }
      case 'user':
        this.#add({ role: 'user', content: event.data.content })
        break
      case 'context':
        this.#add({ role: 'user', topic: event.data.topic, content: [{ type: 'text', text: event.data.text }] })
        break
      case 'assistant':
        // Every call is answered before the next reply, so one that is still open has a damaged result.
        for (const { id, name } of this.unansweredCalls) {
          this.#add({ role: 'tool', callId: id, name, ok: false, content: [{ type: 'text', text: LOST }] })
        }
        this.#add({ role: 'assistant', content: event.data.content })
        break
      case 'tool.result': {
        const { id, name, ok, content } = event.data
        this.#add({ role: 'tool', callId: id, name, ok, content })
        break
      }
    }
  }

  #add(message: Message): void {
    if (message.role === 'user' && message.topic) this.#topics.set(message.topic, textOf(message.content))
    if (message.role === 'tool') this.#addResult(message)
    else if (this.#calls.size > 0) this.#held.push(message)
    else {
      this.#messages.push(message)
      for (const call of callsOf(message.content)) this.#calls.set(call.id, { call })
    }
  }

  /** The result of a call that the model did not make, such as a nested one, is no part of the conversation. */
  #addResult(result: Message & { role: 'tool' }): void {
    const slot = this.#calls.get(result.callId)
    if (!slot) return
    slot.result = result
    const results = [...this.#calls.values()].flatMap(entry => entry.result ?? [])
    if (results.length < this.#calls.size) return
    this.#messages.push(...results)
    this.#calls.clear()
    for (const message of this.#held.splice(0)) this.#add(message)
  }
}
