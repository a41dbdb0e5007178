import type { Masker } from './api.ts'

const MASK = '[secret]'

/** Longer secrets go first, so that one which contains another leaves nothing behind. */
export function mask(text: string, secrets: readonly string[]): string {
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text)
}

export function createMasker(secrets: () => readonly string[]): Masker {
  let held = ''
  return {
    push(text) {
      const masked = mask(held + text, secrets())
      const cut = Math.min(masked.length, ...secrets().map(secret => startOfPartial(masked, secret)))
      held = masked.slice(cut)
      return masked.slice(0, cut)
    },
    flush() {
      const rest = held
      held = ''
      return rest
    },
  }
}

/** Where the longest ending of `text` that begins `secret` starts. */
function startOfPartial(text: string, secret: string): number {
  const first = secret.charAt(0)
  let start = text.indexOf(first, Math.max(0, text.length - secret.length + 1))
  while (start !== -1 && !secret.startsWith(text.slice(start))) start = text.indexOf(first, start + 1)
  return start === -1 ? text.length : start
}
