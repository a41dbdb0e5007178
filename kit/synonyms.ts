// The usual shapes of a tool's `synonyms`.

import { isTooDeep } from '../lib/nesting.ts'
import type { Translate } from '../plugins/tools/api.ts'

/** What a text such as `"2"`, `"True"` or `"[1]"` spells. Anything else is returned as it is. */
export function spelled(value: unknown): unknown {
  if (typeof value !== 'string') return value
  try {
    const parsed: unknown = JSON.parse(/^\s*(true|false)\s*$/i.test(value) ? value.toLowerCase() : value)
    const losesDigits = typeof parsed === 'number' && Math.abs(parsed) > Number.MAX_SAFE_INTEGER
    return losesDigits || isTooDeep(parsed) ? value : parsed
  } catch {
    return value
  }
}

/** For a label or a hint, without which the call does the same. */
export const unused: Translate = () => 'unused'

/** Each value that can be honoured, with what it stands for. `otherwise` is the advice for the rest. */
export function byValue(meanings: Record<string, ReturnType<Translate>>, otherwise?: string): Translate {
  return value => {
    const meaning = new Map(Object.entries(meanings)).get(String(spelled(value)))
    if (meaning) return meaning
    throw new Error(otherwise ?? `must be ${Object.keys(meanings).join(' or ')}`)
  }
}

export function oppositeOf(name: string): Translate {
  return byValue({ true: { [name]: false }, false: { [name]: true } })
}

export function numberIn(value: unknown): number {
  const number = spelled(value)
  if (typeof number !== 'number') throw new Error('must be a number')
  return number
}

/** Several names for one parameter. */
export function namesFor(parameter: string, ...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map(name => [name, parameter]))
}
