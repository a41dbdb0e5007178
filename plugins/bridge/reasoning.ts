import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto'
import type { ReplyPart } from '../models/api.ts'

const CIPHER = 'aes-256-gcm'
/** Clients store sealed items, so a new format needs a new prefix. */
const PREFIX = 'dscode1.'
const NONCE_BYTES = 12
const TAG_BYTES = 16

/**
 * Reasoning travels in `encrypted_content`, which clients send back and never show. The bridge therefore keeps no
 * conversation, and may be restarted in the middle of one.
 */
export class ReasoningSeal {
  readonly #key: Buffer

  constructor(token: string) {
    this.#key = Buffer.from(hkdfSync('sha256', token, '', 'dscode bridge reasoning', 32))
  }

  close(parts: ReplyPart[]): string {
    const nonce = randomBytes(NONCE_BYTES)
    const cipher = createCipheriv(CIPHER, this.#key, nonce)
    const bytes = Buffer.concat([nonce, cipher.update(JSON.stringify(parts)), cipher.final(), cipher.getAuthTag()])
    return PREFIX + bytes.toString('base64')
  }

  /** Nothing, if another provider or another token sealed it: the conversation goes on without that reasoning. */
  open(sealed: string): ReplyPart[] {
    if (!sealed.startsWith(PREFIX)) return []
    const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64')
    try {
      const decipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES))
      const plain = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()])
      return JSON.parse(plain.toString())
    } catch {
      return []
    }
  }
}
