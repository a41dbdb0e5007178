// A file's name is bytes, and need not be UTF-8. Such a name is held as a string in which each byte from 0x80 on is a
// lone surrogate. No real text has one, so the bytes can be had back.
import { isUtf8 } from 'node:buffer'

const ESCAPE = 0xdc00
const ESCAPED_BYTE = /([\udc80-\udcff])/u

/** For one path, or for a list of them that NULs divide. */
export function decodeNames(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString()
  return bytes.toString('latin1').replace(/[^\0/]+/g, raw => {
    const name = Buffer.from(raw, 'latin1')
    return isUtf8(name) ? name.toString() : raw.replace(/[\x80-\xff]/g, escapeByte)
  })
}

export function encodeNames(text: string): Buffer {
  const pieces = text.split(ESCAPED_BYTE)
  return Buffer.concat(
    pieces.map((piece, at) => (at % 2 ? Buffer.of(piece.charCodeAt(0) - ESCAPE) : Buffer.from(piece))),
  )
}

/** The path as `fs` must be given it. */
export function onDisk(path: string): string | Buffer {
  return ESCAPED_BYTE.test(path) ? encodeNames(path) : path
}

/** The path for people, models and JSON, none of which can take a lone surrogate. */
export function shownName(path: string): string {
  return ESCAPED_BYTE.test(path) ? Buffer.from(path).toString() : path
}

function escapeByte(byte: string): string {
  return String.fromCharCode(ESCAPE + byte.charCodeAt(0))
}
