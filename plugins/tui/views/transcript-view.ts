import type { Conversation } from '../../../client/conversation.ts'
import { describeMessage, type Item, Transcript } from '../../../client/transcript.ts'
import type { Component } from '../terminal/kit.ts'
import { bold, dim } from '../terminal/style.ts'
import { clean, clip, SEPARATOR, shortPath, wrap } from '../terminal/text.ts'
import { type Detail, itemRows, type Look, messageRows } from './items.ts'

interface TranscriptState {
  conversation: Conversation
  workspace: string
}

/** A long answer is slow to lay out, so while it streams, the keyboard gets this many times as long in between. */
const REST_FACTOR = 4
const LONGEST_REST_MS = 500

/** Lays out each item once. A frame in which the transcript has not changed, as while typing, costs nothing here. */
export class TranscriptView implements Component {
  detail: Detail = 'normal'
  markdown: Look['markdown'] = (text, { width }) => wrap(clean(text).trim(), { width })
  readonly #state: () => TranscriptState
  #rowsOf = new WeakMap<Item, string[]>()
  #restUntil = 0
  #last = { transcript: new Transcript(), layout: '', content: '', rows: [] as string[] }

  constructor(state: () => TranscriptState) {
    this.#state = state
  }

  invalidate(): void {
    this.#last.layout = ''
  }

  render(width: number): string[] {
    const state = this.#state()
    const { transcript, waiting, isMidTurn, hasEarlier } = state.conversation
    const layout = `${width} ${this.detail}`
    const content = [transcript.version, isMidTurn, hasEarlier, ...waiting.map(({ key }) => key)].join()
    const last = this.#last
    const start = performance.now()
    // The spinner's next frame shows what has come meanwhile.
    const isResting = transcript.draft.text !== '' && start < this.#restUntil
    if (layout !== last.layout) this.#rowsOf = new WeakMap()
    else if (transcript === last.transcript && (content === last.content || isResting)) return last.rows
    this.#last = { transcript, layout, content, rows: this.#layOut(state, width) }
    const end = performance.now()
    this.#restUntil = end + Math.min(LONGEST_REST_MS, REST_FACTOR * (end - start))
    return this.#last.rows
  }

  #layOut({ conversation, workspace }: TranscriptState, width: number): string[] {
    const { transcript, waiting, isMidTurn, hasEarlier } = conversation
    const look = { width, detail: this.detail, markdown: this.markdown }
    const rows = [hasEarlier ? dim('…') : clip(bold('dscode') + dim(SEPARATOR + shortPath(workspace)), width)]
    const latestPlan = transcript.items.findLast(({ kind }) => kind === 'plan')
    let previous: Item | undefined
    for (const item of [...transcript.items, ...transcript.streaming()]) {
      if (item.kind === 'plan' && item !== latestPlan && this.detail !== 'verbose') continue
      const own = this.#rowsOf.get(item) ?? itemRows(item, look)
      this.#rowsOf.set(item, own)
      if (own.length === 0) continue
      if (!previous || !isActivity(previous) || !isActivity(item)) rows.push('')
      for (const row of own) rows.push(row)
      previous = item
    }
    for (const [index, { mode, content }] of waiting.entries()) {
      const fate = mode === 'queue' ? 'queued' : 'joins at the next step'
      const hint = index === waiting.length - 1 ? `${SEPARATOR}↑ to edit` : ''
      const note = isMidTurn || index > 0 ? fate + hint : ''
      rows.push('', ...messageRows({ ...describeMessage(content), note }, width, false))
    }
    return rows
  }
}

/** A run of these is set without blank lines. */
function isActivity({ kind }: Item): boolean {
  return kind === 'tool' || kind === 'thinking' || kind === 'plan' || kind === 'notice' || kind === 'question'
}
