import { parseShallowJson } from '../../lib/nesting.ts'
import { isRecord } from '../../lib/records.ts'

/** Undefined for text that is not JSON, or is nested too deeply. */
export function parseJson(text: string): unknown {
  try {
    return parseShallowJson(text, 'it')
  } catch {
    return undefined
  }
}

// Servers differ in which fields they leave out or set to null, so their JSON is read through these.

export function asRecord(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {}
}

export { asList } from '../../lib/records.ts'

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

export function asCount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined
}
