import type { HostService } from '../../host/api.ts'
import { plainText } from '../../lib/terminal-text.ts'

/** stdout and stderr, kept in order. Deltas that arrive together cost one write. */
export class Streams {
  readonly #stdout: HostService['stdout']
  #pending = ''
  #nextFlush: NodeJS.Immediate | undefined
  #isMidLine = false

  constructor(stdout: HostService['stdout']) {
    this.#stdout = stdout
  }

  /** A pipe gets the exact text, and a terminal nothing that it would obey. */
  out(text: string): void {
    if (text === '') return
    this.#nextFlush ??= setImmediate(() => this.flush())
    this.#pending += text
    this.#isMidLine = !text.endsWith('\n')
  }

  endLine(): void {
    if (this.#isMidLine) this.out('\n')
  }

  err(line: string): void {
    if (this.#stdout.isTerminal) this.endLine()
    this.flush()
    process.stderr.write(`${plainText(line)}\n`)
  }

  flush(): void {
    this.#nextFlush = undefined
    // A delta may end between the two halves of an emoji.
    const text = this.#pending.replace(/\p{Cs}$/u, '')
    this.#pending = this.#pending.slice(text.length)
    if (text !== '') this.#stdout.write(this.#stdout.isTerminal ? plainText(text) : text)
  }
}
