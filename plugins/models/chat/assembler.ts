import type { AdapterReply, Attempt, ReplyPart } from '../api.ts'
import { DsmlFilter } from '../dsml/filter.ts'
import { hasMarker, mergeCalls } from '../dsml/markup.ts'
import { finishOf, isTrouble } from '../endings.ts'
import { failure } from '../failures.ts'
import { asList, asRecord, asText, parseJson } from '../json.ts'
import type { ReplyBuilder } from '../openai/exchange.ts'
import { readUsage } from '../openai/usage.ts'
import { checkCallCount, ReplySize } from '../reply-limits.ts'
import { hasContent, noteUnused } from '../unused.ts'
import { CallFragments, type DraftCall } from './call-fragments.ts'
import { type Piece, readPiece } from './delta.ts'
import type { ChatOptions } from './options.ts'
import type { Replay } from './request.ts'
import { ThinkTags } from './think-tags.ts'

const SOURCES = ['citations', 'search_results', 'web_search']
/** A gateway may add one of these after the real reason. */
const USUAL_ENDING = /^(stop|tool_calls)$/

type Listener = Pick<Attempt, 'request' | 'onDelta' | 'onProgress' | 'onNotice'>

/** Builds one reply from the chunks of a Chat Completions stream. */
export class Assembler implements ReplyBuilder {
  readonly #attempt: Listener
  readonly #options: ChatOptions
  readonly #size = new ReplySize()
  readonly #fragments = new CallFragments(this.#size)
  readonly #tags: ThinkTags
  readonly #replay: Replay = {}
  /** The deltas of a burst go on as one, which spares the filters and every listener their work for each. */
  readonly #gathered: Record<'reasoning' | 'text', string[]> = { reasoning: [], text: [] }
  #dsml: DsmlFilter
  #text = ''
  #reasoning = ''
  #finishReason = ''
  /** Some servers put the whole message so far beside each delta. */
  #whole: unknown
  usage: AdapterReply['usage']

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

  get hasEnded(): boolean {
    return this.#finishReason !== ''
  }

  add(chunk: Record<string, unknown>): void {
    const choices = asList(chunk.choices).map(asRecord)
    const choice = choices.find(({ index }) => !index) ?? {}
    if (choices.some(({ index }) => index)) noteUnused(this.#attempt, 'choices')
    for (const name of SOURCES) if (hasContent(chunk[name])) noteUnused(this.#attempt, name)
    const usage = chunk.usage ?? choice.usage ?? asRecord(chunk.x_groq).usage
    if (usage) this.usage = readUsage(asRecord(usage))
    // OpenRouter passes some failures off as `stop`, and keeps the provider's own word beside it.
    const [given, native] = [asText(choice.finish_reason), asText(choice.native_finish_reason)]
    const reason = native && isTrouble(native) && !isTrouble(given) ? native : given
    if (reason && (!this.#finishReason || !USUAL_ENDING.test(reason))) this.#finishReason = reason
    this.#addPiece(readPiece(choice))
    if (choice.delta && choice.message) this.#whole = choice.message
  }

  flush(): void {
    const { reasoning, text } = this.#gathered
    this.#addReasoning(reasoning.splice(0).join(''))
    if (text.length > 0) this.#tags.push(text.splice(0).join(''))
  }

  finish(sawDone: boolean): AdapterReply {
    this.flush()
    if (this.#whole) this.#addUnstreamed(readPiece({ message: this.#whole }))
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
    if (calls.length === 0 && this.#finishReason === 'tool_calls') {
      throw failure('the reply ended for a tool call, but had none', { retryable: true })
    }
    this.#addText(leaked.text)
    return { content: this.#content(calls), finish, usage: this.usage }
  }

  #addPiece({ text, reasoning, reasoningField, details, calls, extra, unused }: Piece): void {
    if (reasoning) {
      const goesBackAsItCame = ['auto', 'think'].includes(this.#options.reasoningField)
      if (reasoningField && goesBackAsItCame) this.#replay.reasoningField = reasoningField
      this.#size.add(reasoning.length)
      if (this.#gathered.text.length > 0) this.flush()
      this.#tags.disable()
      this.#gathered.reasoning.push(reasoning)
    }
    for (const detail of details) this.#addDetail(detail)
    if (text) {
      this.#attempt.onProgress()
      this.#size.add(text.length)
      this.#gathered.text.push(text)
    }
    for (const fragment of calls) if (this.#fragments.add(fragment)) this.#attempt.onProgress()
    if (asRecord(asRecord(extra).google).thought_signature) this.#replay.extra = extra
    for (const name of unused) noteUnused(this.#attempt, name)
  }

  #addUnstreamed(whole: Piece): void {
    const [text, reasoning] = this.#text || this.#reasoning ? ['', ''] : [whole.text, whole.reasoning]
    this.#addPiece({
      ...whole,
      text,
      reasoning,
      details: [],
      calls: this.#fragments.calls.length > 0 ? [] : whole.calls,
    })
    this.flush()
  }

  #checkEnding(sawDone: boolean): AdapterReply['finish'] {
    if (this.#finishReason) return finishOf(this.#finishReason, this.#options)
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
    const { connection, model } = this.#attempt.request
    if (this.#replay.reasoningField || this.#replay.reasoningDetails) this.#replay.model = model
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
