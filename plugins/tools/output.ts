import { randomUUID } from 'node:crypto'
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { endOf, startOf } from '../../lib/cut.ts'
import { messageOf } from '../../lib/errors.ts'

export const MAX_SAVED_BYTES = 64 * 1024 * 1024

/** Keeps the head and tail of any amount of text in flat memory. Once it is too long, the text also goes to a file. */
export class BoundedOutput {
  readonly #limit: number
  readonly #folder: string
  #head = ''
  #tail = ''
  #length = 0
  #file: SavedOutput | undefined

  constructor({ limit, folder }: { limit: number; folder: string }) {
    this.#limit = limit
    this.#folder = folder
  }

  get endsMidLine(): boolean {
    return this.#length > 0 && !this.#tail.endsWith('\n')
  }

  write(text: string): void {
    this.#length += text.length
    this.#tail += text
    if (this.#length <= this.#limit) return
    const half = Math.floor(this.#limit / 2)
    if (this.#file) this.#file.write(text)
    else {
      this.#file = new SavedOutput(this.#folder)
      this.#file.write(this.#tail)
      this.#head = startOf(this.#tail, half)
    }
    if (this.#tail.length > this.#limit) this.#tail = this.#tail.slice(-half)
  }

  finish(): string {
    if (!this.#file) return wellFormed(this.#tail)
    const tail = endOf(this.#tail, Math.floor(this.#limit / 2))
    const omitted = this.#length - this.#head.length - tail.length
    return wellFormed(`${this.#head}\n\n[${omitted} characters omitted. ${this.#file.close()}]\n\n${tail}`)
  }
}

/** A tool may return half of a surrogate pair, which providers refuse. The copy also frees the text it was cut from. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString()
}

class SavedOutput {
  readonly #path: string
  #descriptor: number | undefined
  #bytes = 0
  #truncated = false
  #failure: unknown

  constructor(folder: string) {
    this.#path = join(folder, `${randomUUID().slice(0, 8)}.txt`)
    this.#attempt(() => {
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      this.#descriptor = openSync(this.#path, 'wx', 0o600)
    })
  }

  write(text: string): void {
    const descriptor = this.#descriptor
    if (descriptor === undefined || this.#truncated || this.#failure) return
    const bytes = Buffer.from(text)
    const room = MAX_SAVED_BYTES - this.#bytes
    this.#attempt(() => writeFileSync(descriptor, bytes.subarray(0, room)))
    this.#bytes += bytes.length
    this.#truncated = bytes.length > room
  }

  /** Returns what to tell the model. */
  close(): string {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor)
    if (this.#failure) return `They could not be saved: ${messageOf(this.#failure)}`
    return `${this.#truncated ? 'The first 64 MB are' : 'The whole output is'} in ${this.#path} (page it with read).`
  }

  /** A full disk must not cost the model the head and tail too. */
  #attempt(work: () => void): void {
    try {
      work()
    } catch (error) {
      this.#failure = error
    }
  }
}
