import { readFileSync, statSync } from 'node:fs'
import { DscodeError, messageOf } from '../lib/errors.ts'
import type { ImagePart } from '../plugins/models/api.ts'

/** In base64 this is 5 MB, the most that every provider takes. */
const MAX_IMAGE_BYTES = 3_750_000

const SIGNATURES: Record<string, RegExp> = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
}

/** Judged by a file's first bytes, since providers refuse an image whose name misleads. */
export function imageType(start: Buffer): string | undefined {
  const hex = start.toString('hex', 0, 12)
  return Object.keys(SIGNATURES).find(type => SIGNATURES[type]?.test(hex))
}

export function requireImageSize(name: string, bytes: number): void {
  if (bytes <= MAX_IMAGE_BYTES) return
  const message = `${name} is over ${MAX_IMAGE_BYTES / 1e6} MB, the limit for an image.`
  throw new DscodeError('IMAGE_TOO_LARGE', { message, hint: 'Scale it down.' })
}

export function readImage(file: string): ImagePart {
  const stats = orUnreadable(file, () => statSync(file))
  requireImageSize(file, stats.size)
  const bytes = stats.isFile() ? orUnreadable(file, () => readFileSync(file)) : Buffer.alloc(0)
  const mediaType = imageType(bytes)
  if (mediaType) return { type: 'image', mediaType, data: bytes.toString('base64') }
  const message = `${file} is not a PNG, JPEG, GIF or WebP file.`
  throw new DscodeError('IMAGE_FORMAT', { message, hint: 'Convert it to one of those.' })
}

function orUnreadable<T>(file: string, read: () => T): T {
  try {
    return read()
  } catch (cause) {
    const message = `Cannot read the image ${file} (${messageOf(cause)}).`
    throw new DscodeError('FILE_UNREADABLE', { message, hint: 'Check the path.', cause })
  }
}
