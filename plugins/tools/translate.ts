import { isDeepStrictEqual } from 'node:util'
import { unused as leftUnused, spelled } from '../../kit/synonyms.ts'
import { messageOf } from '../../lib/errors.ts'
import type { Problem } from '../../lib/schema.ts'
import type { Synonyms, Translate } from './api.ts'
import { nameMeant } from './spelling.ts'

type Args = Record<string, unknown>

export interface Translation {
  args: Args
  /** The arguments that the call runs without. */
  unused: string[]
  problems: Problem[]
}

/** Puts a tool's own parameters in the place of its synonyms. */
export function translate(given: Args, synonyms: Synonyms, parameters: string[]): Translation {
  const names = [...parameters, ...Object.keys(synonyms)]
  function meaningOf(key: string): string | Translate {
    const name = nameMeant(key, names) ?? key
    return (Object.hasOwn(synonyms, name) && synonyms[name]) || name
  }
  const read = Object.entries(given).map(([key, value]) => ({ key, value, meaning: meaningOf(key) }))
  const settled = new Map<string, { key: string; value: unknown }>()
  const unused: string[] = []
  const problems: Problem[] = []

  function settle(name: string, key: string, value: unknown): void {
    const earlier = settled.get(name)
    if (!earlier || isAbsent(earlier.value)) settled.set(name, { key, value })
    else if (!isAbsent(value) && ![value, spelled(value)].some(same => isSame(earlier.value, same))) {
      problems.push({ path: [key], message: `conflicts with ${earlier.key}, as both give ${name}` })
    }
  }

  /** What a translation unpacks, such as the fields of a single edit, may go by other names too. */
  function settleAll(meant: Args, key: string): void {
    for (const [name, value] of Object.entries(meant)) {
      const meaning = meaningOf(name)
      if (meaning === leftUnused) unused.push(name)
      else settle(typeof meaning === 'string' ? meaning : name, key, value)
    }
  }
  const argsSoFar = (): Args => Object.fromEntries([...settled].map(([name, { value }]) => [name, value]))

  for (const { key, value, meaning } of read) if (typeof meaning === 'string') settle(meaning, key, value)
  const renamed = argsSoFar()
  for (const { key, value, meaning } of read) {
    if (typeof meaning === 'string' || isAbsent(value)) continue
    try {
      const meant = meaning(value, renamed)
      if (meant === 'unused') unused.push(key)
      else settleAll(meant, key)
    } catch (error) {
      problems.push({ path: [key], message: messageOf(error) })
    }
  }
  return { args: argsSoFar(), unused, problems }
}

function isAbsent(value: unknown): boolean {
  return value === null || value === undefined
}

function isSame(earlier: unknown, later: unknown): boolean {
  return isDeepStrictEqual(earlier, later) || (typeof later !== 'string' && spelled(earlier) === later)
}
