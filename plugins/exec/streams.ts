import type { HostService } from '../../host/api.ts'
import { plainText } from '../../lib/terminal-text.ts'

/** stdout and stderr, kept in order. Deltas that arrive together cost one write. */
export class Streams {
  readonly #stdout: HostService['stdout']
  #pending = ''
  #isMidLine = false

  constructor(stdout: HostService['stdout']) {
    this.#stdout = stdout
  }

  /** A pipe gets the exact text, and a terminal nothing that it would obey. */
  out(text: string): void {
    if (text === '') return
    if (this.#pending === '') setImmediate(() => this.flush())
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
    if (this.#pending !== '') this.#stdout.write(this.#stdout.isTerminal ? plainText(this.#pending) : this.#pending)
    this.#pending = ''
  }
}
