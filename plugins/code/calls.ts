import { textOf } from '../../kit/content.ts'
import { messageOf } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { ToolContext } from '../tools/api.ts'
import type { CallMessage, Script, ToScript } from './messages.ts'

/** A script's calls, one at a time and in order, so that two changes to one file never meet. */
export class Calls {
  made = 0
  /** A result was marked as data, so what the script makes of it must be too. */
  metUntrusted = false
  readonly #failures: { id: number; text: string }[] = []
  readonly #names: Set<string>
  readonly #context: ToolContext
  readonly #signal: AbortSignal
  #queue = Promise.resolve()
  #isDropping = false

  constructor({ tools }: Script, context: ToolContext, signal: AbortSignal) {
    this.#names = new Set(tools.map(({ name }) => name))
    this.#context = context
    this.#signal = signal
  }

  add(call: CallMessage, reply: (answer: ToScript) => void): void {
    this.#queue = this.#queue.then(async () => {
      if (this.#isDropping || this.#signal.aborted) return
      const outcome = await this.#make(call).catch(error => ({ ok: false, text: messageOf(error) }))
      if (!outcome.ok) this.#failures.push({ id: call.id, text: `${call.name} failed: ${oneLine(outcome.text, 500)}` })
      reply({ id: call.id, ...outcome })
    })
  }

  finish({ dropWaiting }: { dropWaiting: boolean }): Promise<void> {
    this.#isDropping = dropWaiting
    return this.#queue
  }

  failuresAfter(heard: number): string[] {
    return this.#failures.filter(({ id }) => id > heard).map(({ text }) => text)
  }

  async #make({ name, arguments: args }: CallMessage): Promise<Omit<ToScript, 'id'>> {
    if (!this.#names.has(name)) throw new Error(`There is no tool named "${name}".`)
    this.made++
    const { ok, content } = await this.#context.call({ name, arguments: args, signal: this.#signal })
    const text = textOf(content)
    this.metUntrusted ||= /^<untrusted-/m.test(text)
    return { ok, text }
  }
}
