import { sha256 } from '../../lib/hash.ts'
import { withSortedKeys } from '../../lib/records.ts'
import type { SessionEvent } from '../sessions/api.ts'

/** Counts, within one turn, how often a call has had the same result since the model last learnt anything new. */
export class Repeats {
  readonly #outputFolder: string
  readonly #arguments = new Map<string, unknown>()
  readonly #seen = new Set<string>()
  readonly #counts = new Map<string, number>()

  constructor(outputFolder: string) {
    this.#outputFolder = outputFolder
  }

  /** The count that this event brings its call to, or 0 if it is not the result of one of the model's own calls. */
  count({ type, data }: SessionEvent): number {
    if (type === 'user') this.#counts.clear()
    if (type === 'tool.call' && !data.parent) this.#arguments.set(data.id, data.arguments)
    if (type !== 'tool.result' || data.parent) return 0
    const key = this.#fingerprint([data.name, this.#arguments.get(data.id), data.ok, data.content])
    this.#arguments.delete(data.id)
    // So a build that is run after each new edit is no loop, while two calls in endless turns are one.
    if (!this.#seen.has(key)) this.#counts.clear()
    this.#seen.add(key)
    const count = (this.#counts.get(key) ?? 0) + 1
    this.#counts.set(key, count)
    return count
  }

  #fingerprint(value: unknown): string {
    const text = JSON.stringify(value, (key, part) => {
      const namesFile = key === 'text' && typeof part === 'string' && part.includes(this.#outputFolder)
      return namesFile ? this.#withoutFileNames(part) : withSortedKeys(key, part)
    })
    return sha256(text)
  }

  /** A long result names the file that holds the rest of it, which is a new one each time. */
  #withoutFileNames(text: string): string {
    return text
      .split(this.#outputFolder)
      .map(piece => piece.replace(/^\/\S+/, ''))
      .join('')
  }
}
