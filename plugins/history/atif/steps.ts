import { callsOf, reasoningOf, textOf } from '../../../kit/content.ts'
import { addUsage, NO_USAGE } from '../../../kit/usage.ts'
import type { Epoch } from '../../agent/api.ts'
import type { Usage } from '../../models/api.ts'
import type { SessionEvent, SessionInfo } from '../../sessions/api.ts'
import type { Result, Step } from './format.ts'
import { carriedMessage, metrics, textWithNotes, toolCall } from './parts.ts'

/** The epochs that begin with the conversation as it was. */
const CONTINUING = new Set(['start', 'tools', 'model', 'prompt'])
const UNANSWERED = 'This call has no result: it is still running, or dscode died during it.'

export const modelName = ({ connection, model }: Pick<Epoch, 'connection' | 'model'>): string =>
  `${connection}/${model}`

/** A fold of one session's log into ATIF's steps. Steps that were rewound or compacted away stay: they happened. */
export class Steps {
  firstEpoch: Epoch | undefined
  readonly #steps: Omit<Step, 'step_id'>[] = []
  #epoch: Epoch | undefined
  /** Spent on the reply that is under way, failed attempts included. */
  #spent: Usage | undefined
  /** By call id. A call that another call made shares the result of the one that the model made. */
  readonly #results = new Map<string, Result>()
  readonly #referenced = new Set<unknown>()
  readonly #children: Map<unknown, SessionInfo>

  constructor(children: SessionInfo[]) {
    this.#children = new Map(children.map(child => [child.id, child]))
  }

  apply(event: SessionEvent): void {
    const { type, data, time, actor } = event
    switch (type) {
      case 'epoch':
        this.#beginEpoch(time, data)
        break
      case 'user':
        this.#add(time, { source: 'user', message: textWithNotes(data.content), extra: { actor } })
        break
      case 'context':
        this.#add(time, { source: 'system', message: data.text, extra: { topic: data.topic } })
        break
      case 'usage':
        if (data.purpose === 'turn') this.#spent = addUsage(this.#spent ?? NO_USAGE, data.usage)
        break
      case 'assistant':
        this.#addReply(event)
        break
      case 'tool.call': {
        const outer = data.parent && this.#results.get(data.parent)
        if (outer) this.#results.set(data.id, outer)
        break
      }
      case 'tool.result':
        this.#addResult(event)
        break
      case 'turn.end':
        this.#spent = undefined
        if (data.reason === 'completed') break
        this.#add(time, { source: 'system', message: data.message ?? '', extra: { turn_end: data.reason } })
    }
  }

  /** ATIF wants at least one step, and a way to each sub-agent, also to one that no call started. */
  finish(session: SessionInfo): Step[] {
    for (const { id, createdAt } of this.#children.values()) {
      if (this.#referenced.has(id)) continue
      const results = [{ subagent_trajectory_ref: [{ trajectory_id: id, session_id: id }] }]
      this.#add(createdAt, {
        source: 'system',
        message: 'A sub-agent worked for this session.',
        observation: { results },
      })
    }
    if (this.#steps.length === 0) this.#add(session.createdAt, { source: 'system', message: 'The session is empty.' })
    return this.#steps.map((step, index) => ({ step_id: index + 1, ...step }))
  }

  #add(time: number, step: Omit<Step, 'step_id' | 'timestamp'>): void {
    this.#steps.push({ timestamp: new Date(time).toISOString(), ...step })
  }

  #beginEpoch(time: number, epoch: Epoch): void {
    const { system, reason, messages } = epoch
    if (system !== this.#epoch?.system) this.#add(time, { source: 'system', message: system })
    if (!CONTINUING.has(reason)) {
      this.#add(time, {
        source: 'system',
        message: `The conversation was replaced (${reason}).`,
        observation: { results: messages.map(carriedMessage) },
        extra: { context_management: { type: reason, boundary: 'replace' } },
      })
    }
    this.#epoch = epoch
    this.firstEpoch ??= epoch
  }

  #addReply({ time, data: { content, finish } }: SessionEvent<'assistant'>): void {
    const calls = callsOf(content)
    const results = calls.map(({ id }) => {
      const result = { source_call_id: id, content: UNANSWERED, extra: { unanswered: true } }
      this.#results.set(id, result)
      return result
    })
    this.#add(time, {
      source: 'agent',
      model_name: this.#epoch && modelName(this.#epoch),
      reasoning_effort: this.#epoch?.effort,
      message: textOf(content),
      reasoning_content: reasoningOf(content) || undefined,
      ...(calls.length > 0 && { tool_calls: calls.map(toolCall), observation: { results } }),
      metrics: this.#spent && metrics(this.#spent),
      extra: { finish },
    })
    this.#spent = undefined
  }

  #addResult({ data: { id, content, ok, denied, interrupted, details } }: SessionEvent<'tool.result'>): void {
    const result = this.#results.get(id)
    if (!result) return
    if (result.source_call_id === id) {
      result.content = textWithNotes(content)
      result.extra = { is_error: !ok, denied, interrupted }
    }
    const child = this.#children.get(details?.childSessionId)
    if (!child) return
    result.subagent_trajectory_ref ??= []
    result.subagent_trajectory_ref.push({ trajectory_id: child.id, session_id: child.id })
    this.#referenced.add(child.id)
  }
}
