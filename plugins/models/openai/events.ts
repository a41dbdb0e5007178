import { tooLargeError } from '../../../lib/bounded-stream.ts'
import { messageOf } from '../../../lib/errors.ts'
import { within } from '../../../lib/time.ts'
import { failure } from '../failures.ts'
import { parseJson } from '../json.ts'
import { WIRE_LIMIT } from '../reply-limits.ts'

/** How long a response may stay open after `[DONE]`. One that ends leaves its socket for the next request. */
const LINGER_MS = 100
/** So many lines arrive at once only when the reader has fallen behind. */
const BURST_LINES = 200
const MAX_OTHER_CHARACTERS = 1_000_000

export interface Ending {
  sawDone: boolean
  /** Whatever was no part of an event stream, such as a plain JSON reply or a web page. */
  other: string
  /** Why the connection broke, if it did. */
  broken?: Error
}

interface Watch {
  /** Called for any bytes at all. */
  onHeartbeat?: (() => void) | undefined
  /** Called after each event, or only once after a burst of them. */
  onCaughtUp?(): void
  /** For a protocol that has no `[DONE]`. */
  isOver?(): boolean
}

/**
 * Gives each event's data to `onData`. The SDK's own reader does not serve: it hides `[DONE]`, which tells a whole
 * reply from a cut one, and copies the rest of a network chunk after each event, which is slow on a fast stream.
 */
export async function readEvents(
  body: AsyncIterable<Uint8Array>,
  onData: (data: string) => void,
  { onHeartbeat, onCaughtUp, isOver }: Watch = {},
): Promise<Ending> {
  const chunks = body[Symbol.asyncIterator]()
  const decoder = new TextDecoder()
  const ending: Ending = { sawDone: false, other: '' }
  let partial = ''

  function readLine(line: string): void {
    if (ending.sawDone) return
    const data = line.startsWith('data:') ? line.slice(5).trim() : undefined
    if (data === '[DONE]') ending.sawDone = true
    else if (data) onData(data)
    // Older builds of llama.cpp put an error in a field of its own.
    else if (line.startsWith('error:')) onData(JSON.stringify({ error: parseJson(line.slice(6)) ?? line.slice(6) }))
    else if (!/^(:|data:|event:|id:|retry:)/.test(line) && ending.other.length < MAX_OTHER_CHARACTERS)
      ending.other += line
  }

  function readLines(lines: string[]): void {
    try {
      for (const line of lines) {
        readLine(line)
        if (lines.length < BURST_LINES) onCaughtUp?.()
      }
    } finally {
      onCaughtUp?.()
    }
  }

  function noteBreak(error: unknown): undefined {
    ending.broken = failure(`the stream was cut off: ${messageOf(error)}`, { retryable: true })
  }

  while (!ending.sawDone && !isOver?.()) {
    const bytes = (await chunks.next().catch(noteBreak))?.value
    if (!bytes) {
      if (!ending.broken) readLines([partial])
      return ending
    }
    onHeartbeat?.()
    const lines = decoder.decode(bytes, { stream: true }).split(/\r\n?|\n/)
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    readLines(lines)
    if (partial.length > WIRE_LIMIT.megabytes * 2 ** 20) throw tooLargeError({ ...WIRE_LIMIT, unit: 'line' })
  }
  await within(LINGER_MS, chunks.next().catch(noteBreak))
  return ending
}
