import { usageError } from '../../lib/errors.ts'

export const MIN_CAP = 1000

/** A number of tokens as users write it: `128000`, `128,000`, `128k` or `1m`. Null for `auto`. */
export function readCap(where: string, text: string): number | null {
  const written = text.trim().toLowerCase()
  if (written === 'auto') return null
  const [, digits, unit] = /^(\d+(?:\.\d+)?) ?([km])?$/.exec(written.replace(/[,_](?=\d{3}(\D|$))/g, '')) ?? []
  const tokens = Math.round(Number(digits) * (unit === 'm' ? 1e6 : unit === 'k' ? 1e3 : 1))
  if (Number.isSafeInteger(tokens) && tokens >= MIN_CAP) return tokens
  const message = `${where} takes a number of tokens from ${MIN_CAP} up, such as 128000 or 128k, or auto; not "${text}".`
  throw usageError(message)
}
