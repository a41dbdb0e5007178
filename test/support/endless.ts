import type { Writable } from 'node:stream'

export const FILLER = 'x'.repeat(60_000)

export const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels)

/** Writes `head`, then one piece after another until the reader hangs up. */
export function writeForEver(stream: Writable, head: string, piece: (index: number) => string) {
  let index = 0
  const fill = () => {
    while (!stream.destroyed && stream.write(piece(index++)));
  }
  stream.on('drain', fill).write(head)
  fill()
}
