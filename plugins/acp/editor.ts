import { randomUUID } from 'node:crypto'
import type * as acp from '@agentclientprotocol/sdk'
import { isRecord } from '../../lib/records.ts'
import { unlessAborted } from '../../lib/time.ts'

export interface Option<Value> {
  name: string
  kind: acp.PermissionOptionKind
  value: Value
}

export interface Question<Value> {
  title: string
  content: acp.ToolCallContent[]
  options: Option<Value>[]
  /** The call that it is about, if the editor already shows one. */
  toolCallId?: string
}

export interface EditorConnection {
  connection: acp.AgentConnection
  hasForms: boolean
}

/** One session's side of the editor. */
export class Editor {
  /** It can show a form, and not only buttons. */
  readonly hasForms: boolean
  readonly #connection: acp.AgentConnection
  readonly #sessionId: string
  #held: acp.SessionUpdate[] | undefined = []

  constructor({ connection, hasForms }: EditorConnection, sessionId: string) {
    this.hasForms = hasForms
    this.#connection = connection
    this.#sessionId = sessionId
  }

  get hasLeft(): boolean {
    return this.#connection.signal.aborted
  }

  /** An editor drops updates for an id that it has not been told yet, so they are held until this is called. */
  release(): void {
    const held = this.#held ?? []
    this.#held = undefined
    for (const update of held) this.update(update)
  }

  update(update: acp.SessionUpdate): void {
    if (this.#held) return void this.#held.push(update)
    // It fails only once the editor has gone.
    this.#connection.client.notify('session/update', { sessionId: this.#sessionId, update }).catch(() => {})
  }

  /** A paragraph of dscode's own, between the model's words. */
  say(markdown: string): void {
    this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: `\n\n${markdown}\n\n` } })
  }

  /** Asks for one value with a form. Undefined if it was declined or withdrawn. */
  async fillIn(
    { message, field }: { message: string; field: acp.ElicitationPropertySchema },
    signal: AbortSignal,
  ): Promise<unknown> {
    const required = field.type === 'array' ? [] : ['answer']
    const requestedSchema = { type: 'object' as const, properties: { answer: field }, required }
    const request: Promise<acp.CreateElicitationResponse> = this.#connection.client.request(
      'elicitation/create',
      { mode: 'form', sessionId: this.#sessionId, message, requestedSchema },
      { cancellationSignal: signal },
    )
    const response = await unlessAborted(signal, request).catch(() => undefined)
    if (response?.action !== 'accept') return undefined
    return (isRecord(response.content) ? response.content.answer : undefined) ?? []
  }

  /** Undefined if the question was dismissed or withdrawn, or the editor could not put it. */
  async ask<Value>(question: Question<Value>, signal: AbortSignal): Promise<Value | undefined> {
    if (signal.aborted) return undefined
    const { title, content, options, toolCallId = randomUUID() } = question
    const toolCall = { toolCallId, title, content, status: 'pending' as const }
    if (!question.toolCallId) this.update({ sessionUpdate: 'tool_call', kind: 'other', ...toolCall })
    const offered = options.map(({ name, kind }, index) => ({ name, kind, optionId: String(index) }))
    const request: Promise<acp.RequestPermissionResponse> = this.#connection.client.request(
      'session/request_permission',
      { sessionId: this.#sessionId, toolCall, options: offered },
      { cancellationSignal: signal },
    )
    const outcome = (await unlessAborted(signal, request).catch(() => undefined))?.outcome
    const id = outcome?.outcome === 'selected' ? outcome.optionId : undefined
    const chosen = options[offered.findIndex(({ optionId }) => optionId === id)]
    if (!question.toolCallId) {
      const status = chosen?.kind.startsWith('allow') ? 'completed' : 'failed'
      this.update({ sessionUpdate: 'tool_call_update', toolCallId, status })
    }
    return chosen?.value
  }
}
