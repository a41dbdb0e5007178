import { Registry } from '../../lib/registry.ts'
import type { Message, Models, ToolSchema } from '../models/api.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { ContextSource, PromptSection } from './api.ts'
import type { Conversation } from './conversation.ts'

export const AGENT: Actor = 'plugin:agent'

/** Writes into the log what live plugins want the model to see. Requests are then made from the log alone. */
export class Prompt {
  readonly sections = new Registry<PromptSection>('prompt section')
  readonly sources = new Registry<ContextSource>('context topic')
  readonly #base: (session: Session) => string
  readonly #tools: Tools
  readonly #models: Models

  constructor({ base, tools, models }: { base: (session: Session) => string; tools: Tools; models: Models }) {
    this.#base = base
    this.#tools = tools
    this.#models = models
  }

  startEpoch(options: { session: Session; reason: string; messages: readonly Message[]; actor: Actor }): void {
    const { session, reason, messages, actor } = options
    const sections = this.sections.sorted().map(({ text }) => (typeof text === 'function' ? text(session) : text))
    const system = [this.#base(session), ...sections].filter(Boolean).join('\n\n')
    const choice = this.#models.resolve({ wanted: {}, current: session.settings })
    const tools = this.#tools.list(session)
    session.append({ type: 'epoch', actor, data: { reason, ...choice, system, tools, messages: [...messages] } })
  }

  /** Starts an epoch if the model or the tools have changed, and adds the context that the conversation lacks. */
  async refresh(session: Session, conversation: Conversation): Promise<void> {
    const reason = this.#reasonForEpoch(session, conversation)
    if (reason) {
      const { messages } = conversation
      this.startEpoch({ session, reason, messages, actor: AGENT })
      if (messages.some(({ role }) => role === 'assistant')) {
        const changed = reason === 'tools' ? 'set of tools' : 'model or effort'
        session.notify({ text: `The ${changed} changed, so the next request will miss the cache.`, actor: AGENT })
      }
    }
    for (const source of this.sources.sorted()) {
      const { topic } = source
      const text = await source.render(session)
      if (!text || text === conversation.latestOn(topic)) continue
      session.append({ type: 'context', actor: `plugin:${topic}`, data: { topic, text } })
    }
  }

  #reasonForEpoch(session: Session, { epoch }: Conversation): string | undefined {
    if (!epoch) return 'start'
    const { connection, model, effort } = this.#models.resolve({ wanted: {}, current: session.settings })
    if (epoch.connection !== connection || epoch.model !== model || epoch.effort !== effort) return 'model'
    return areSame(epoch.tools, this.#tools.list(session)) ? undefined : 'tools'
  }
}

/** Every step compares the tools, so each is serialised only once. */
const serialised = new WeakMap<ToolSchema, string>()

function jsonOf(tool: ToolSchema): string {
  const json = serialised.get(tool) ?? JSON.stringify(tool)
  serialised.set(tool, json)
  return json
}

function areSame(logged: readonly ToolSchema[], live: readonly ToolSchema[]): boolean {
  const expected = logged.map(jsonOf)
  return live.length === expected.length && live.every((tool, index) => jsonOf(tool) === expected[index])
}
