import { isUtf8 } from 'node:buffer'
import { refusal } from './wording.ts'

export type UnicodeEncoding = 'utf-8' | 'utf-16le' | 'utf-16be'

/** A file's text, from which `encode` gives back the very same bytes. */
export interface Decoded {
  /** Without the byte order mark. */
  text: string
  /** `unknown` has one character for each byte, and only its ASCII can be trusted. */
  encoding: UnicodeEncoding | 'unknown'
  hasMark: boolean
}

const MARK = '\ufeff'
const SNIFFED_BYTES = 8192

export function markedEncoding(start: Buffer): UnicodeEncoding {
  if (start[0] === 0xff && start[1] === 0xfe) return 'utf-16le'
  return start[0] === 0xfe && start[1] === 0xff ? 'utf-16be' : 'utf-8'
}

export function isBinary(start: Buffer): boolean {
  return new TextDecoder(markedEncoding(start)).decode(start.subarray(0, SNIFFED_BYTES)).includes('\0')
}

export function binaryRefusal(name: string): Error {
  return refusal(`${name} is a binary file.`, 'Use a shell command, such as file, xxd or strings.')
}

/** Undefined for a binary file. */
export function decode(bytes: Buffer): Decoded | undefined {
  const encoding = markedEncoding(bytes)
  if (isBinary(bytes) || (encoding !== 'utf-8' && bytes.length % 2 === 1)) return undefined
  if (encoding === 'utf-8' && !isUtf8(bytes)) {
    return { text: bytes.toString('latin1'), encoding: 'unknown', hasMark: false }
  }
  const ordered = encoding === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes
  const text = ordered.toString(encoding === 'utf-8' ? 'utf8' : 'utf16le')
  const hasMark = text.startsWith(MARK)
  return { text: hasMark ? text.slice(1) : text, encoding, hasMark }
}

export function encode({ text, encoding, hasMark }: Decoded): Buffer {
  if (encoding === 'unknown') return Buffer.from(text, 'latin1')
  const marked = hasMark && !text.startsWith(MARK) ? MARK + text : text
  const bytes = Buffer.from(marked, encoding === 'utf-8' ? 'utf8' : 'utf16le')
  return encoding === 'utf-16be' ? bytes.swap16() : bytes
}

/** Refuses the model's text if the file could not hold it faithfully. */
export function requireEncodable(text: string, encoding: Decoded['encoding']): void {
  if (/\p{Cs}/u.test(text)) throw refusal('Your text holds half of a surrogate pair.', 'Send whole characters.')
  if (encoding === 'unknown' && /\P{ASCII}/u.test(text)) {
    throw refusal(
      'The file is not UTF-8, so only ASCII text can be matched or written without harming its other bytes.',
      'Edit a span that is all ASCII, or convert the file with iconv if the user agrees.',
    )
  }
}
