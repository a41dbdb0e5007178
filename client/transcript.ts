import { reasoningOf, textOf } from '../kit/content.ts'
import { endOf, startOf } from '../lib/cut.ts'
import type { View } from '../lib/view.ts'
import type { Ending, Snapshot } from '../plugins/agent/api.ts'
import type { Action } from '../plugins/approvals/api.ts'
import type { InputPart } from '../plugins/models/api.ts'
import type { PlanStep } from '../plugins/plan/api.ts'
import type { QuestionResult } from '../plugins/questions/api.ts'
import type {} from '../plugins/rewind/api.ts'
import type { Actor, LiveEvent, SessionEvent } from '../plugins/sessions/api.ts'
import type { CallResult } from '../plugins/tools/api.ts'
import { OUTPUT_TAIL } from './updates.ts'

// Folds a session's events into what a screen shows. It runs in a terminal and in a browser, so it imports neither.
// All text is as it came: the screen must make it safe.

export interface ToolEntry {
  kind: 'tool'
  id: string
  name: string
  /** What it works on: a path, a command, or else its arguments. */
  subject: string
  arguments: Record<string, unknown>
  /** Absent from a call that was not valid. */
  action?: Action
  /** How many calls it is nested in. */
  depth: number
  /** When it was called or, if it had to ask, allowed. */
  startedAt: number
  endedAt?: number
  /** The id of the approval that it waits for. */
  approval?: string
  /** The end of its output, while it runs. */
  output: string
  result?: CallResult
  /** Of the event that holds the result. */
  resultSeq?: number
}

export type Entry =
  | { kind: 'user'; key: string; text: string; attachments: string[]; content: InputPart[]; actor: Actor }
  | { kind: 'answer' | 'thinking'; text: string; streaming?: boolean }
  | ToolEntry
  | { kind: 'plan'; steps: PlanStep[] }
  | { kind: 'notice'; text: string }
  | { kind: 'ending'; ending: Ending }
  | { kind: 'command'; line: string; text?: string; diff?: string; view?: View }
  /** It has no answer while it waits. */
  | { kind: 'question'; id: string; title: string; answer?: string }
  /** A client's own, which is in no log. */
  | { kind: 'problem'; text: string }

/** An item never changes: another takes its place. So a screen can cache what it draws by identity. */
export type Item = Readonly<Entry & { seq: number }>

/** An answer may be a whole edited document. */
const MOST_OF_ANSWER = 300
const ATTACHMENT = /^<file path="(.*)">/

export class Transcript {
  items: Item[] = []
  /** The reply being streamed. */
  draft = { text: '', reasoning: '' }
  /** Grows with every change. */
  version = 0
  /** The sequence number of the latest event. */
  position = 0
  /** Results and answers whose calls and questions lie on a page that is not loaded yet. */
  readonly #orphans = new Map<string, SessionEvent>()
  /** Newest first. */
  readonly #rewinds: { from: number; to: number }[] = []
  /** Rewound items, which come back if the rewind is undone. */
  #dropped: Item[] = []
  /** Says that the Host has gone, until the log goes on. */
  #cutOffNotice: Item | undefined
  /** What the change in progress has added or replaced. */
  #touched: Item[] = []

  /** Returns the items that the event added or changed. */
  apply(event: SessionEvent | LiveEvent): Item[] {
    this.version++
    this.#touched = []
    if (event.seq !== undefined) this.#applyStored(event)
    else if (event.type === 'text') this.draft.text += event.data.text
    else if (event.type === 'reasoning') this.draft.reasoning += event.data.text
    else if (event.type === 'discard') this.draft = { text: '', reasoning: '' }
    else if (event.type === 'tool.output') {
      this.#changeCall(event.data.id, call => ({ output: endOf(call.output + event.data.text, OUTPUT_TAIL) }))
    }
    return this.#touched
  }

  /** What the running calls of a turn that was joined half-way have printed. */
  adoptOutputs(calls: Snapshot['calls']): void {
    this.version++
    for (const { id, output } of calls) this.#changeCall(id, () => ({ output }))
  }

  /** Which calls wait for an approval. A child's own log does not say. */
  adoptApprovals({ sessionId, calls, approvals }: Snapshot): void {
    for (const { id } of calls) {
      const approval = approvals.find(asked => asked.callId === id && asked.sessionId === sessionId)?.id
      const call = this.items[this.#indexOfCall(id)]
      if (call?.kind !== 'tool' || call.approval === approval) continue
      this.version++
      this.#changeCall(id, () => ({ approval }))
    }
  }

  /** Shows what the next Host will log: that nothing which was running has finished. Returns what it ends. */
  cutOff(notice?: string): Item[] {
    this.apply({ type: 'discard', data: {} })
    for (const [index, item] of this.items.entries()) {
      if (item.kind === 'question' && !item.answer) this.#replace(index, { ...item, answer: 'Stopped' })
      if (item.kind !== 'tool' || item.result) continue
      const result = { id: item.id, name: item.name, ok: false, interrupted: true, content: [] }
      this.#changeCall(item.id, () => ({ result, approval: undefined }))
    }
    const ended = [...this.#touched]
    if (notice) this.#cutOffNotice ??= this.add({ kind: 'notice', text: notice })
    return ended
  }

  /** Adds the page of stored events that comes just before all that is here. */
  prepend(events: readonly SessionEvent[]): void {
    const earlier = new Transcript()
    for (const event of [...events, ...this.#orphans.values()]) earlier.apply(event)
    this.#orphans.clear()
    for (const [id, result] of earlier.#orphans) this.#orphans.set(id, result)
    this.#rewinds.push(...earlier.#rewinds)
    this.#sift([...earlier.#dropped, ...earlier.items])
    this.position = Math.max(this.position, earlier.position)
    this.version++
  }

  add(entry: Entry): Item {
    const item = { ...entry, seq: this.position }
    this.version++
    this.items.push(item)
    this.#touched.push(item)
    return item
  }

  /** The reply being streamed, as items. */
  streaming(): Item[] {
    const { text, reasoning } = this.draft
    const seq = this.position
    const thinking: Item[] = reasoning.trim() ? [{ kind: 'thinking', text: reasoning, streaming: !text, seq }] : []
    return text.trim() ? [...thinking, { kind: 'answer', text, streaming: true, seq }] : thinking
  }

  lastAnswer(): string | undefined {
    const item = this.items.findLast(({ kind }) => kind === 'answer')
    return item?.kind === 'answer' ? item.text : undefined
  }

  #applyStored(event: SessionEvent): void {
    this.position = event.seq
    if (this.#cutOffNotice) this.items = this.items.filter(item => item !== this.#cutOffNotice)
    this.#cutOffNotice = undefined
    if (event.type === 'user') {
      const { key, content } = event.data
      this.add({ kind: 'user', key, content, actor: event.actor, ...describeMessage(content) })
    } else if (event.type === 'assistant') this.#addReply(event)
    else if (event.type === 'tool.call') this.#addCall(event)
    else if (event.type === 'tool.result') this.#addResult(event)
    else if (event.type === 'approval.asked') this.#changeCall(event.data.callId, () => ({ approval: event.data.id }))
    else if (event.type === 'approval.answered') this.#endWait(event)
    else if (event.type === 'question.asked') this.add({ kind: 'question', id: event.data.id, title: event.data.title })
    else if (event.type === 'question.answered') this.#addAnswer(event)
    else if (event.type === 'command') this.add({ kind: 'command', ...event.data })
    else if (event.type === 'plan') this.add({ kind: 'plan', steps: event.data.steps })
    else if (event.type === 'notice') this.add({ kind: 'notice', text: event.data.text })
    else if (event.type === 'turn.end') {
      this.draft = { text: '', reasoning: '' }
      if (event.data.reason !== 'completed') this.add({ kind: 'ending', ending: event.data })
    } else if (event.type === 'rewound') {
      this.#rewinds.unshift({ from: event.seq, to: event.data.to })
      this.#sift([])
    }
  }

  #addReply({ data: { content } }: SessionEvent<'assistant'>): void {
    this.draft = { text: '', reasoning: '' }
    const reasoning = reasoningOf(content)
    const text = textOf(content)
    if (reasoning.trim()) this.add({ kind: 'thinking', text: reasoning })
    if (text.trim()) this.add({ kind: 'answer', text })
  }

  #addCall({ time, data: { id, name, action, arguments: args, parent } }: SessionEvent<'tool.call'>): void {
    const shownArguments = Object.keys(args).length > 0 ? JSON.stringify(args) : ''
    const subject = action?.command ?? action?.summary ?? action?.url ?? shownArguments
    const outer = parent === undefined ? undefined : this.items[this.#indexOfCall(parent)]
    const depth = outer?.kind === 'tool' ? outer.depth + 1 : Number(parent !== undefined)
    this.add({ kind: 'tool', id, name, subject, arguments: args, action, depth, startedAt: time, output: '' })
  }

  #addResult(event: SessionEvent<'tool.result'>): void {
    const { data: result, time: endedAt, seq: resultSeq } = event
    if (!this.#changeCall(result.id, () => ({ result, resultSeq, endedAt, output: '' })))
      this.#orphans.set(result.id, event)
  }

  #addAnswer(event: SessionEvent<'question.answered'>): void {
    const index = this.items.findLastIndex(item => item.kind === 'question' && item.id === event.data.id)
    const question = this.items[index]
    if (question?.kind === 'question') this.#replace(index, { ...question, answer: describeAnswer(event.data) })
    else this.#orphans.set(event.data.id, event)
  }

  #replace(index: number, item: Item): void {
    this.items[index] = item
    this.#touched.push(item)
  }

  #endWait({ time, data }: SessionEvent<'approval.answered'>): void {
    const call = this.items.findLast(item => item.kind === 'tool' && item.approval === data.id)
    if (call?.kind === 'tool') this.#changeCall(call.id, () => ({ approval: undefined, startedAt: time }))
  }

  #changeCall(id: string | undefined, change: (call: ToolEntry) => Partial<ToolEntry>): boolean {
    const index = this.#indexOfCall(id)
    const call = this.items[index]
    if (call?.kind !== 'tool') return false
    this.#replace(index, { ...call, ...change(call) })
    return true
  }

  #indexOfCall(id: string | undefined): number {
    return this.items.findLastIndex(item => item.kind === 'tool' && item.id === id)
  }

  /** Sorts all items into those that stand and those that were rewound. A rewind that was itself rewound is void. */
  #sift(added: Item[]): void {
    const inForce: { from: number; to: number }[] = []
    for (const rewind of this.#rewinds) if (rewind.from < (inForce.at(-1)?.to ?? Infinity)) inForce.push(rewind)
    const isDropped = ({ seq }: Item): boolean => inForce.some(({ from, to }) => seq >= to && seq < from)
    const all = [...added, ...this.#dropped, ...this.items].sort((a, b) => a.seq - b.seq)
    this.items = all.filter(item => !isDropped(item))
    this.#dropped = all.filter(isDropped)
  }
}

/** How a call stands, in a word or a few. */
export function outcomeOf({ result, approval }: ToolEntry): string {
  if (!result) return approval ? 'needs approval' : 'running'
  if (result.denied) return 'denied'
  return result.interrupted ? 'stopped' : (result.details?.summary ?? (result.ok ? 'done' : 'failed'))
}

export function describeAnswer({ outcome, values }: QuestionResult): string {
  const whole = values.join(', ')
  const given = whole.length > MOST_OF_ANSWER ? `${startOf(whole, MOST_OF_ANSWER)}…` : whole
  if (outcome === 'answered') return given || 'None'
  const why = { dismissed: 'Dismissed', unattended: 'Nobody was there to answer', stopped: 'Stopped' }[outcome]
  return given ? `${why}, so: ${given}` : why
}

/** A file's text as a part of a message, in the form that `describeMessage` knows. */
export function attachedFile(path: string, text: string): InputPart {
  return { type: 'text', text: `<file path="${path}">\n${text}\n</file>` }
}

/** What the user wrote, and the names of what came with it. */
export function describeMessage(content: readonly InputPart[]): { text: string; attachments: string[] } {
  const texts: string[] = []
  const attachments: string[] = []
  for (const [index, part] of content.entries()) {
    const name = part.type === 'image' ? 'image' : index > 0 && ATTACHMENT.exec(part.text)?.[1]
    if (name) attachments.push(name)
    else if (part.type === 'text') texts.push(part.text)
  }
  return { text: texts.join('\n'), attachments }
}
