import { CURSOR_MARKER, Input } from '../terminal/kit.ts'
import { dim } from '../terminal/style.ts'
import { flat, SEPARATOR, wrap } from '../terminal/text.ts'
import { heading, type Panel } from './panel.ts'

export interface TextQuestion {
  title: string
  /** Plain text. */
  help?: string
  initial?: string
  isSecret?: boolean
  isGuarded?: boolean
  /** What Esc does. */
  escape?: string
}

export class TextPanel implements Panel {
  readonly isGuarded: boolean | undefined
  readonly leavesPaging = true
  readonly #question: TextQuestion
  readonly #input = new Input({ prompt: '› ' })

  constructor(question: TextQuestion, settle: (text: string | undefined) => void) {
    this.#question = question
    this.isGuarded = question.isGuarded
    this.#input.setValue(question.initial ?? '')
    this.#input.onSubmit = text => settle(text.trim())
    this.#input.onEscape = () => settle(undefined)
  }

  handleKey(key: string): boolean {
    this.#input.handleInput(key)
    return true
  }

  render({ width }: { width: number }, notReady?: string): string[] {
    const { title, help, isSecret, escape: onEscape = 'back' } = this.#question
    this.#input.focused = notReady === undefined
    const dots = '•'.repeat(Math.max(0, Math.min(this.#input.getValue().length, width - 3)))
    return [
      heading(title, width),
      ...(help ? [...wrap(flat(help), { width, lead: '  ' }), ''] : []),
      ...(isSecret ? [`› ${dots}${CURSOR_MARKER}`] : this.#input.render(Math.max(4, width))),
      dim(`  ${notReady ?? `enter confirm${SEPARATOR}esc ${onEscape}`}`),
    ]
  }
}
