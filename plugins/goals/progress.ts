import { sha256 } from '../../lib/hash.ts'
import type { Call, CallResult } from '../tools/api.ts'

/** Times, durations, process ids and hashes differ at each run of the same command. */
const FIGURE = /[a-f]{0,64}\d[\da-f]*/g

/** Progress is a changed file, or a call whose result the work has not had before. Talk alone is none. */
export class Progress {
  readonly #seen = new Set<string>()
  #hasMoved = false

  noteCall(call: Call, { content }: CallResult): void {
    const fingerprint = sha256(
      JSON.stringify([call.name, call.arguments, JSON.stringify(content).replace(FIGURE, '0')]),
    )
    if (!this.#seen.has(fingerprint)) this.#hasMoved = true
    this.#seen.add(fingerprint)
  }

  noteChange(): void {
    this.#hasMoved = true
  }

  /** Whether there was any since the last time that this was asked. */
  take(): boolean {
    const hasMoved = this.#hasMoved
    this.#hasMoved = false
    return hasMoved
  }
}
