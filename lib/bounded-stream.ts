import { codeOf, DscodeError } from './errors.ts'

/** What a reader keeps in memory until its end has come. */
export type Unit = 'body' | 'event' | 'line'

const ENDS: Partial<Record<Unit, RegExp>> = { event: /\n\r?\n|\r\r/, line: /[\r\n]/ }

export interface Bound {
  /** Who sends it, as the subject of a sentence. */
  source: string
  unit: Unit
  megabytes: number
}

export function tooLargeError({ source, unit, megabytes }: Bound): DscodeError {
  const message = `${source} sent ${unit === 'event' ? 'an' : 'a'} ${unit} of over ${megabytes} MB.`
  return new DscodeError('STREAM_TOO_LARGE', { message })
}

export function isTooLargeError(error: unknown): error is DscodeError {
  return codeOf(error) === 'STREAM_TOO_LARGE'
}

/** Give it each chunk of a stream in turn. It returns an error once one unit has outgrown the bound. */
export function sizeCounter(bound: Bound): (chunk: Uint8Array) => DscodeError | undefined {
  const end = ENDS[bound.unit]
  let size = 0
  let recent = ''
  return chunk => {
    // An ending may be split between two chunks.
    if (end) recent = (size > 0 ? recent.slice(-2) : '') + Buffer.from(chunk).toString('latin1')
    size = end?.test(recent) ? 0 : size + chunk.length
    return size > bound.megabytes * 2 ** 20 ? tooLargeError(bound) : undefined
  }
}

/** Passes a stream on to a reader that has no limit of its own. */
export async function* bounded(
  chunks: AsyncIterable<Uint8Array>,
  bound: Bound,
  onChunk?: () => void,
): AsyncIterable<Uint8Array> {
  const count = sizeCounter(bound)
  for await (const chunk of chunks) {
    const error = count(chunk)
    if (error) throw error
    onChunk?.()
    yield chunk
  }
}
