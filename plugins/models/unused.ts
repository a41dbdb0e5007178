import { isRecord } from '../../lib/records.ts'
import type { Attempt } from './api.ts'

/** Servers fill most fields of most chunks with a blank of some kind. */
export function hasContent(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasContent)
  return isRecord(value) ? Object.values(value).some(hasContent) : Boolean(value)
}

/** Tells the user of a part of a reply that dscode has no use for. */
export function noteUnused({ onNotice, request }: Pick<Attempt, 'onNotice' | 'request'>, name: unknown): void {
  const part = String(name)
    .replace(/[^\w.-]/g, '?')
    .slice(0, 60)
  onNotice?.(`A reply of ${request.model} had a part that dscode cannot use, and left out: ${part}.`)
}
