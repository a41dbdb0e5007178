import type { AdapterReply, Attempt, ReplyPart } from '../api.ts'
import { DsmlFilter } from '../dsml/filter.ts'
import { hasMarker, mergeCalls } from '../dsml/markup.ts'
import { failure } from '../failures.ts'
import { asCount, asList, asRecord, asText, parseJson } from '../json.ts'
import { checkCallCount, ReplySize } from '../reply-limits.ts'
import { CallFragments, type DraftCall } from './call-fragments.ts'
import type { ChatOptions } from './options.ts'
import type { Replay } from './request.ts'
import { ThinkTags } from './think-tags.ts'

const INTERRUPTED = ['insufficient_system_resource', 'aborted', 'error']

type Listener = Pick<Attempt, 'request' | 'onDelta' | 'onProgress'>

/** Builds one reply from the chunks of a Chat Completions stream. */
export class Assembler {
  readonly #attempt: Listener
  readonly #options: ChatOptions
  readonly #size = new ReplySize()
  readonly #fragments = new CallFragments(this.#size)
  readonly #tags: ThinkTags
  readonly #replay: Replay = {}
  #dsml: DsmlFilter
  #text = ''
  #reasoning = ''
  #finishReason = ''
  #usage: AdapterReply['usage']

  constructor(attempt: Listener, options: ChatOptions) {
    this.#attempt = attempt
    this.#options = options
    this.#dsml = new DsmlFilter(attempt.request.tools)
    const sink = {
      text: (text: string) => this.#addText(this.#dsml.push(text)),
      reasoning: (text: string) => this.#addReasoning(text),
      wasReasoning: (text: string) => this.#retractText(text),
    }
    this.#tags = new ThinkTags(sink, options.startsInThought)
  }

  get hasFinishReason(): boolean {
    return this.#finishReason !== ''
  }

  add(chunk: Record<string, unknown>): void {
    const choice = asRecord(asList(chunk.choices)[0])
    const delta = asRecord(choice.delta ?? choice.message)
    const usage = chunk.usage ?? choice.usage
    if (usage) this.#usage = readUsage(asRecord(usage))
    this.#finishReason ||= asText(choice.finish_reason)

    const field = asText(delta.reasoning_content) ? 'reasoning_content' : 'reasoning'
    if (asText(delta[field])) {
      if (this.#options.reasoningField === 'auto') this.#replay.reasoningField = field
      this.#size.add(asText(delta[field]).length)
      this.#tags.disable()
      this.#addReasoning(asText(delta[field]))
    }
    for (const detail of asList(delta.reasoning_details)) this.#addDetail(asRecord(detail))
    const text = asText(delta.content) || asText(delta.refusal)
    if (text) {
      this.#attempt.onProgress()
      this.#size.add(text.length)
      this.#tags.push(text)
    }
    for (const fragment of asList(delta.tool_calls)) if (this.#fragments.add(fragment)) this.#attempt.onProgress()
  }

  /** `sawDone`: the stream ended with `[DONE]`. Throws unless the reply is whole. */
  finish(sawDone: boolean): AdapterReply {
    const finish = this.#checkEnding(sawDone)
    this.#tags.end()
    const leaked = this.#dsml.end()
    checkCallCount(leaked.calls.length)
    const structured = this.#fragments.calls
    const calls = mergeCalls(structured, leaked.calls)
    const isSilent = calls.length === 0 && !(this.#text + leaked.text).trim()
    const isLost = (leaked.broken && structured.length === 0) || (isSilent && hasMarker(this.#reasoning))
    if (isLost && finish !== 'length') {
      throw failure('the model wrote a tool call as text, in a form that cannot be run', { retryable: true })
    }
    this.#addText(leaked.text)
    return { content: this.#content(calls), finish, usage: this.#usage }
  }

  #checkEnding(sawDone: boolean): AdapterReply['finish'] {
    const reason = this.#finishReason
    if (INTERRUPTED.includes(reason)) throw failure(`the server interrupted the reply: ${reason}`, { retryable: true })
    if (reason === 'content_filter') throw new Error('its content filter stopped the reply')
    if (reason) return reason === 'length' ? 'length' : 'stop'
    const { calls } = this.#fragments
    const hasWholeCalls = calls.length > 0 && calls.every(call => parseJson(call.arguments) !== undefined)
    if (sawDone && (hasWholeCalls || this.#options.omitsFinishReason)) return 'stop'
    const how = sawDone ? 'ended with no finish reason' : 'was cut off before it finished'
    throw failure(`the stream ${how}`, { retryable: true })
  }

  #content(calls: DraftCall[]): ReplyPart[] {
    if (calls.some(call => call.extra)) this.#replay.callExtras = calls.map(call => call.extra ?? null)
    const parts: ReplyPart[] = []
    if (this.#reasoning) parts.push({ type: 'reasoning', text: this.#reasoning })
    if (this.#text) parts.push({ type: 'text', text: this.#text })
    for (const { id, name, arguments: text } of calls) parts.push({ type: 'call', id, name, arguments: text })
    const { connection } = this.#attempt.request
    if (Object.keys(this.#replay).length > 0) parts.push({ type: 'opaque', connection, data: this.#replay })
    return parts
  }

  #addText(text: string): void {
    if (!text) return
    this.#text += text
    this.#attempt.onDelta({ type: 'text', text })
  }

  #addReasoning(text: string): void {
    if (!text) return
    this.#reasoning += text
    this.#attempt.onDelta({ type: 'reasoning', text })
  }

  #retractText(reasoning: string): void {
    if (this.#text) this.#attempt.onDelta({ type: 'discard' })
    this.#text = ''
    this.#dsml = new DsmlFilter(this.#attempt.request.tools)
    this.#addReasoning(reasoning)
  }

  /** OpenRouter streams each block of reasoning in pieces, and wants it back whole, with its signature. */
  #addDetail(detail: Record<string, unknown>): void {
    this.#attempt.onProgress()
    this.#replay.reasoningDetails ??= []
    const last = asRecord(this.#replay.reasoningDetails.at(-1))
    const key = detail.type === 'reasoning.text' ? 'text' : detail.type === 'reasoning.summary' ? 'summary' : undefined
    if (key && last.type === detail.type && last.index === detail.index) {
      // A piece with no text counts too, since it holds off the idle limit.
      this.#size.add(asText(detail[key]).length || JSON.stringify(detail).length)
      const filled = Object.fromEntries(Object.entries(detail).filter(([, value]) => value))
      Object.assign(last, filled, { [key]: asText(last[key]) + asText(detail[key]) })
    } else {
      this.#size.add(JSON.stringify(detail).length)
      this.#replay.reasoningDetails.push(detail)
    }
  }
}

function readUsage(usage: Record<string, unknown>): AdapterReply['usage'] {
  const cached = usage.prompt_cache_hit_tokens ?? asRecord(usage.prompt_tokens_details).cached_tokens
  return {
    inputTokens: asCount(usage.prompt_tokens),
    cachedTokens: asCount(cached ?? usage.cached_tokens),
    outputTokens: asCount(usage.completion_tokens),
    reasoningTokens: asCount(asRecord(usage.completion_tokens_details).reasoning_tokens),
  }
}
