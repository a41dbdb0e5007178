import { callsOf } from '../../kit/content.ts'
import type { Bound } from '../../lib/bounded-stream.ts'
import type { ReplyPart } from './api.ts'
import { failure } from './failures.ts'

/** The longest replies that models offer, of about 400,000 tokens, take a fifth of this. */
const MAX_CHARACTERS = 8_000_000
const MAX_CALLS = 1000

/** For one line or event of a stream, and for a body that is read whole. */
export const WIRE_LIMIT: Omit<Bound, 'unit'> = { source: 'the server', megabytes: 16 }

/** Counts what is kept of a reply as it arrives. A reply that passes a limit is paid for, so it is not asked for again. */
export class ReplySize {
  #characters = 0

  add(characters: number): void {
    this.#characters += characters
    if (this.#characters > MAX_CHARACTERS) throw tooLarge(`is over ${MAX_CHARACTERS / 1e6} million characters long`)
  }
}

export function checkCallCount(calls: number): void {
  if (calls > MAX_CALLS) throw tooLarge(`has over ${MAX_CALLS} tool calls`)
}

/** A plugin's adapter need not count for itself. */
export function checkReply(content: ReplyPart[]): void {
  checkCallCount(callsOf(content).length)
  const size = new ReplySize()
  for (const part of content)
    if (part.type !== 'opaque') size.add((part.type === 'call' ? part.arguments : part.text).length)
}

function tooLarge(how: string): Error {
  return failure(`the reply ${how}`, { retryable: false })
}
