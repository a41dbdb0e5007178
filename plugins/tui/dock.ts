import type { Composer } from './composer/composer.ts'
import { type Component, matchesKey } from './terminal/kit.ts'
import { ChoicePanel, type Question } from './views/choice-panel.ts'
import type { Panel } from './views/panel.ts'
import { TextPanel, type TextQuestion } from './views/text-panel.ts'

/** How long the keyboard must have been still, with a question in view, before a key can answer it. */
const PAUSE_MS = 500
const FOLLOW_UP_MS = 2000

interface Dependencies {
  composer: Composer
  /** The rows that it may fill. */
  height(): number
  redraw(): void
}

/** The bottom of the screen: the composer, and the questions that take its place, one at a time. */
export class Dock implements Component {
  readonly #deps: Dependencies
  readonly #panels: Panel[] = []
  #pause: NodeJS.Timeout | undefined
  #answeredAt = 0
  #isPaused = false
  /** The user has turned from a draft to the question. */
  #isEngaged = false

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** What is asked now follows from an answer that the user gave here. */
  get wasJustAnswered(): boolean {
    return Date.now() - this.#answeredAt < FOLLOW_UP_MS
  }

  get panel(): Panel | undefined {
    return this.#panels[0]
  }

  /** Undefined after Esc, or once `signal` has withdrawn the question. */
  choose<T>(question: Question<T>, signal?: AbortSignal): Promise<T | undefined> {
    return this.#show<T>(settle => new ChoicePanel(question, settle, this.#deps.redraw), signal)
  }

  askText(question: TextQuestion, signal?: AbortSignal): Promise<string | undefined> {
    return this.#show<string>(settle => new TextPanel(question, settle), signal)
  }

  /** False if the key is the composer's. */
  offerKey(key: string): boolean {
    const { panel } = this
    if (!panel) return false
    if (!panel.isGuarded) {
      panel.handleKey(key)
      return true
    }
    if (matchesKey(key, 'pageUp') || matchesKey(key, 'pageDown')) return panel.handleKey(key)
    if (this.#isReady() && panel.handleKey(key)) return true
    if (matchesKey(key, 'tab') && !this.#deps.composer.isShowingAutocomplete()) {
      this.#isEngaged = true
      return true
    }
    // Moving the selection answers nothing, and must not call up the composer's history.
    if (this.#deps.composer.isEmpty && (matchesKey(key, 'up') || matchesKey(key, 'down'))) return panel.handleKey(key)
    const typed = panel.takeTyped?.()
    if (typed && this.#deps.composer.isEmpty) this.#deps.composer.insertTextAtCursor(typed)
    this.#waitForPause()
    return false
  }

  invalidate(): void {}

  handleMouse: Component['handleMouse'] = ({ wheelDelta }) => {
    if (!wheelDelta || !this.panel?.scroll) return undefined
    this.panel.scroll(wheelDelta)
    this.#deps.redraw()
    return { handled: true }
  }

  render(width: number): string[] {
    const { composer, height } = this.#deps
    const { panel } = this
    composer.focused = !panel || !this.#isReady()
    if (!panel) return composer.render(width)
    const draft = panel.isGuarded && !composer.isEmpty ? composer.render(width) : []
    const whyNot = draft.length > 0 && !this.#isEngaged ? 'tab to answer; keys go to your message' : ''
    const notReady = this.#isReady() ? undefined : whyNot
    return [...panel.render({ width, height: height() - draft.length }, notReady), ...draft]
  }

  #isReady(): boolean {
    return !this.panel?.isGuarded || (this.#isPaused && (this.#isEngaged || this.#deps.composer.isEmpty))
  }

  #waitForPause(): void {
    this.#isPaused = false
    this.#isEngaged = false
    clearTimeout(this.#pause)
    this.#pause = setTimeout(() => {
      this.#isPaused = true
      this.#deps.redraw()
    }, PAUSE_MS)
  }

  #show<T>(create: (settle: (value: T | undefined) => void) => Panel, signal?: AbortSignal): Promise<T | undefined> {
    return new Promise(resolve => {
      const settle = (value: T | undefined): void => {
        const index = this.#panels.indexOf(panel)
        if (index >= 0) this.#panels.splice(index, 1)
        if (value !== undefined) this.#answeredAt = Date.now()
        if (index === 0) this.#waitForPause()
        this.#deps.redraw()
        resolve(value)
      }
      const panel = create(settle)
      signal?.addEventListener('abort', () => settle(undefined))
      if (this.#panels.push(panel) === 1) this.#waitForPause()
      this.#deps.redraw()
    })
  }
}
