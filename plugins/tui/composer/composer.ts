import { plainText } from '../../../lib/terminal-text.ts'
import type { Bindings } from '../bindings.ts'
import { Editor, getKeybindings, type KeyId, matchesKey, type TUI } from '../terminal/kit.ts'
import { accent, bold, dim } from '../terminal/style.ts'
import { clip } from '../terminal/text.ts'
import { Completion, type Vocabulary } from './completion.ts'
import { mentionsOfDropped } from './dropped.ts'

const theme = {
  borderColor: dim,
  selectList: {
    selectedPrefix: accent,
    selectedText: (text: string) => accent(bold(text)),
    description: dim,
    scrollInfo: dim,
    noMatch: dim,
  },
}
const PASTE = { start: '\x1b[200~', end: '\x1b[201~' }
const PLACEHOLDER = 'Ask anything · / commands · @ files · ! shell'
/** The editor cannot wrap a wide character in less. */
const LEAST_WIDTH = 8

/** The editor turns tabs into spaces, which would break a pasted Makefile, so this sign stands in for them. */
const TAB = '␉'

const toDraft = (text: string): string => plainText(text).replaceAll('\t', TAB)
const fromDraft = (draft: string): string => draft.replaceAll(TAB, '\t')

export interface Submission {
  text: string
  /** The same with large pastes still folded: the part that the user has seen. */
  typed: string
}

export class Composer extends Editor {
  onSend: (submission: Submission) => void = () => {}
  #completion: Completion | undefined
  readonly #keys: Record<string, KeyId[]>
  #typed = ''
  #hasChosen = false
  /** What was sent or cleared in this run, oldest first. */
  readonly remembered: string[] = []

  constructor(tui: TUI, { send, newLine }: Bindings) {
    super(tui, theme, { paddingX: 2, autocompleteMaxVisible: 8 })
    this.#keys = { 'tui.input.submit': send as KeyId[], 'tui.input.newLine': newLine as KeyId[] }
    this.onChange = text => {
      if (text) this.#typed = text
    }
    this.onSubmit = text => {
      if (!text) return
      this.remember(text)
      this.onSend({ text: fromDraft(text), typed: this.#typed })
    }
  }

  get isEmpty(): boolean {
    return this.getText() === ''
  }

  /** With its pastes unfolded. */
  get draft(): string {
    return fromDraft(this.getExpandedText())
  }

  set draft(text: string) {
    this.setText(toDraft(text))
  }

  completeFrom(vocabulary: Vocabulary): void {
    this.#completion = new Completion(vocabulary)
    this.setAutocompleteProvider(this.#completion)
  }

  /** Makes this the first text that Up brings back. */
  remember(text: string): void {
    this.remembered.push(text)
    this.addToHistory(toDraft(text))
  }

  /** Adds older prompts, oldest first, behind those of this run. */
  recall(prompts: string[]): void {
    for (const prompt of [...prompts, ...this.remembered]) this.addToHistory(toDraft(prompt))
  }

  /** Puts text back, ahead of whatever has been typed since. */
  restore(text: string): void {
    if (text) this.draft = [text, this.draft].filter(Boolean).join('\n')
  }

  /** At the cursor, apart from the word before it. */
  insertWords(words: string): void {
    const { line, col } = this.getCursor()
    const isInWord = /\S$/.test(this.getLines()[line]?.slice(0, col) ?? '')
    this.insertTextAtCursor(isInWord ? ` ${words}` : words)
  }

  override handleInput(key: string): void {
    if (key.startsWith(PASTE.start))
      this.#paste(key.slice(PASTE.start.length, -PASTE.end.length).replace(/\r\n?/g, '\n'))
    else if (!/^[\x80-\x9f]/.test(key)) this.#press(key)
    this.#hasChosen = matchesKey(key, 'up') || matchesKey(key, 'down')
    // By itself, the editor opens its menu only after a space, which Chinese and Japanese don't use.
    if (key === '@' && /[^\n -~]@$/.test(this.getText()) && !this.isShowingAutocomplete()) super.handleInput('\t')
  }

  override render(width: number): string[] {
    const rows = super.render(Math.max(LEAST_WIDTH, width))
    const first = `${accent('›')}${rows[1]?.slice(1)}`
    rows[1] = this.isEmpty ? clip(`${first.trimEnd()}${dim(PLACEHOLDER)}`, width) : first
    return rows
  }

  #paste(text: string): void {
    // A command takes a path as it is, and so does an @ that has been typed for it.
    const mentions = /^[!/]|@"?$/.test(this.getText()) ? undefined : mentionsOfDropped(text)
    if (mentions) this.insertWords(mentions)
    else super.handleInput(PASTE.start + toDraft(text) + PASTE.end)
  }

  /** The library has one set of keys for all its fields, and a question is still to be answered with Enter. */
  #press(key: string): void {
    getKeybindings().setUserBindings(this.#keys)
    try {
      super.handleInput(key)
    } finally {
      getKeybindings().setUserBindings({})
    }
  }

  /** Enter picks from the menu only if that is what the user can have meant. Otherwise it sends. */
  protected override confirmAutocomplete(): 'none' | 'applied' | 'submit' {
    return this.#hasChosen || this.#completion?.canAddTo(this.getText()) ? super.confirmAutocomplete() : 'none'
  }
}
