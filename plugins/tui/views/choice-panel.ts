import { setTimeout as sleep } from 'node:timers/promises'
import { decodePrintableKey, Input, matchesKey, visibleWidth } from '../terminal/kit.ts'
import { accent, bold, dim } from '../terminal/style.ts'
import { clip, flat, pad, SEPARATOR } from '../terminal/text.ts'
import { heading, type Panel } from './panel.ts'

export interface Option<T> {
  label: string
  description?: string
  /** A letter that picks it. */
  key?: string
  current?: boolean
  value: T
}

export interface Question<T> {
  title: string
  /** Styled rows, which scroll when they don't fit. */
  body?(width: number): string[]
  /** Styled rows that stay in view above the options, if they are few. */
  note?(width: number): string[]
  /** Rows about the selected option. */
  preview?(value: T, width: number): string[]
  options: Option<T>[]
  /** Lets several be chosen. Space and the digits add to it and take from it, and Enter ends. */
  checked?: Set<T>
  /** A digit only selects, since it may be the start of an answer in the user's own words. Enter confirms. */
  needsEnter?: boolean
  searchable?: boolean
  /** The values that match a search in some way that their labels do not show. */
  find?(query: string): Promise<T[]>
  isGuarded?: boolean
  /** What Esc does. */
  escape?: string
}

const FIND_AFTER_MS = 80
const MOST_OPTIONS = 10
/** As many as a digit can pick. A longer list is searched instead. */
const MOST_NUMBERED = 9
const MOST_NOTE_ROWS = 3

export class ChoicePanel<T> implements Panel {
  readonly isGuarded: boolean | undefined
  readonly #question: Question<T>
  readonly #settle: (value: T | undefined) => void
  readonly #redraw: () => void
  readonly #search: Input | undefined
  #matches: Option<T>[]
  #selected: number
  #text = { width: 0, body: [] as string[], note: [] as string[] }
  #top = 0
  #page = 1
  #digits = ''

  constructor(question: Question<T>, settle: (value: T | undefined) => void, redraw: () => void) {
    this.#redraw = redraw
    this.#question = question
    this.#settle = settle
    this.isGuarded = question.isGuarded
    this.#matches = question.options
    this.#selected = Math.max(
      0,
      question.options.findIndex(({ current }) => current),
    )
    if (question.searchable ?? (question.options.length > MOST_NUMBERED && !question.checked)) {
      this.#search = new Input({ prompt: '  ', placeholder: 'Type to search', placeholderStyle: dim })
      this.#search.focused = true
    }
  }

  get leavesPaging(): boolean {
    return this.#text.body.length === 0 && !this.#search && this.#matches.length <= this.#page
  }

  scroll(rows: number): void {
    if (this.#text.body.length > 0) this.#top += rows
    else this.#selected = Math.max(0, Math.min(this.#matches.length - 1, this.#selected + rows))
  }

  takeTyped(): string {
    const digits = this.#digits
    this.#digits = ''
    return digits
  }

  handleKey(key: string): boolean {
    const count = Math.max(1, this.#matches.length)
    if (matchesKey(key, 'up')) this.#selected = (this.#selected + count - 1) % count
    else if (matchesKey(key, 'down')) this.#selected = (this.#selected + 1) % count
    else if (matchesKey(key, 'pageUp')) this.scroll(-this.#page)
    else if (matchesKey(key, 'pageDown')) this.scroll(this.#page)
    else if (matchesKey(key, 'escape') || matchesKey(key, 'ctrl+c')) this.#settle(undefined)
    else if (matchesKey(key, 'enter')) return this.#pick(this.#matches[this.#selected])
    else if (this.#search) this.#filter(this.#search, key)
    else {
      const typed = decodePrintableKey(key) ?? key
      const named = this.#matches.find((option, index) => typed === option.key || typed === `${index + 1}`)
      if (this.#question.checked) return this.#toggle(typed === ' ' ? this.#matches[this.#selected] : named)
      if (!named || !this.#question.needsEnter) return this.#pick(named)
      this.#selected = this.#matches.indexOf(named)
      this.#digits += typed
    }
    return true
  }

  render({ width, height }: { width: number; height: number }, notReady?: string): string[] {
    const { title, preview, checked, escape: onEscape = 'cancel' } = this.#question
    const { body, note } = this.#textAt(width)
    const chosen = this.#matches[this.#selected]
    const search = this.#search?.render(Math.max(4, width)) ?? []
    const about = preview && height > 14 ? ['', ...(chosen ? preview(chosen.value, width) : ['', ''])] : []
    const room = height - 2 - note.length - search.length - about.length
    const listed = Math.max(1, Math.min(MOST_OPTIONS, body.length > 0 ? Math.ceil(room / 2) : room))
    const options = this.#optionRows(width, listed, notReady === undefined)
    this.#page = listed
    const place = this.#matches.length > listed ? [`${this.#selected + 1} of ${this.#matches.length}`] : []
    const hint =
      notReady ??
      [...place, '↑↓ select', ...(checked ? ['space toggle'] : []), 'enter confirm', `esc ${onEscape}`].join(SEPARATOR)
    const shown = this.#bodyRows(room - options.length)
    return [heading(title, width), ...shown, ...note, ...search, ...options, ...about, dim(clip(`  ${hint}`, width))]
  }

  #textAt(width: number): { body: string[]; note: string[] } {
    if (width === this.#text.width) return this.#text
    const [body, note] = [this.#question.body?.(width) ?? [], this.#question.note?.(width) ?? []]
    this.#text =
      note.length > MOST_NOTE_ROWS ? { width, body: [...body, '', ...note], note: [] } : { width, body, note }
    return this.#text
  }

  #bodyRows(height: number): string[] {
    const { body } = this.#text
    if (body.length === 0) return []
    if (body.length < height) return [...body, '']
    this.#page = Math.max(1, height - 1)
    this.#top = Math.max(0, Math.min(this.#top, body.length - this.#page))
    const end = this.#top + this.#page
    const place = `  ${end < body.length ? '↓' : '↑'} lines ${this.#top + 1}-${end} of ${body.length}`
    return [...body.slice(this.#top, end), accent(`${place}${SEPARATOR}PgUp PgDn to scroll`)]
  }

  #optionRows(width: number, listed: number, isReady: boolean): string[] {
    const first = Math.max(0, Math.min(this.#selected - Math.floor(listed / 2), this.#matches.length - listed))
    const shown = this.#matches.slice(first, first + listed)
    const labels = shown.map(({ label, key, current, value }, index) => {
      const number = this.#search ? '' : `${first + index + 1}. `
      const { checked } = this.#question
      const box = checked ? `[${checked.has(value) ? 'x' : ' '}] ` : ''
      return `${number}${box}${flat(label)}${key ? ` (${key})` : ''}${current ? ' (current)' : ''}`
    })
    const widest = Math.max(0, ...shown.map(({ description = '' }) => visibleWidth(flat(description))))
    const column = Math.min(
      Math.max(0, ...labels.map(visibleWidth)),
      Math.max(width - widest - 4, Math.floor(width / 2)),
    )
    const rows = labels.map((label, index) => {
      const text = pad(clip(label, column), column)
      const marked = first + index === this.#selected ? accent(bold(`› ${text}`)) : `  ${text}`
      const lead = isReady ? marked : dim(`  ${text}`)
      return clip(`${lead}  ${dim(flat(shown[index]?.description ?? ''))}`.trimEnd(), width)
    })
    if (rows.length === 0) rows.push(dim('  Nothing matches.'))
    // The panel keeps its height while a search narrows it.
    while (rows.length < Math.min(listed, this.#question.options.length)) rows.push('')
    return rows
  }

  #pick(option: Option<T> | undefined): boolean {
    if (option) this.#settle(option.value)
    return option !== undefined
  }

  #toggle(option: Option<T> | undefined): boolean {
    const { checked } = this.#question
    if (option && !checked?.delete(option.value)) checked?.add(option.value)
    return option !== undefined
  }

  #filter(search: Input, key: string): void {
    search.handleInput(key)
    const words = search.getValue().toLowerCase().split(' ')
    this.#matches = this.#question.options.filter(({ label, description = '' }) => {
      const text = `${label} ${description}`.toLowerCase()
      return words.every(word => text.includes(word))
    })
    this.#selected = 0
    this.#addFound(search).catch(() => {})
  }

  /** They go last, so that the selection stays where it is. */
  async #addFound(search: Input): Promise<void> {
    const [query, matches] = [search.getValue(), this.#matches]
    if (!this.#question.find || !query.trim()) return
    await sleep(FIND_AFTER_MS)
    const found = new Set(matches === this.#matches ? await this.#question.find(query) : [])
    if (matches !== this.#matches) return
    for (const { value } of matches) found.delete(value)
    this.#matches = [...matches, ...this.#question.options.filter(({ value }) => found.has(value))]
    this.#redraw()
  }
}
