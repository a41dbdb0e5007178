import { readFileSync, statSync } from 'node:fs'
import { DscodeError, messageOf } from './errors.ts'
import { isMissing } from './real-path.ts'

/** Decodes a file that users write. A byte order mark is dropped. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch (cause) {
    throw new DscodeError('FILE_NOT_UTF8', { message: `${file} is not UTF-8 text.`, hint: 'Save it as UTF-8.', cause })
  }
}

/** The file's text, or undefined if there is no such file. */
export function readTextIfPresent(file: string): string | undefined {
  let bytes: Buffer
  try {
    // Most of these files are absent, and an exception costs far more than a look.
    if (!statSync(file, { throwIfNoEntry: false })) return undefined
    bytes = readFileSync(file)
  } catch (cause) {
    if (isMissing(cause)) return undefined
    const message = `Cannot read ${file} (${messageOf(cause)}).`
    throw new DscodeError('FILE_UNREADABLE', { message, hint: 'Check that it is a file that you may read.', cause })
  }
  return decodeText(bytes, file)
}

export function readText(file: string): string {
  const text = readTextIfPresent(file)
  if (text !== undefined) return text
  throw new DscodeError('FILE_MISSING', { message: `${file} does not exist.`, hint: 'Check the path.' })
}
