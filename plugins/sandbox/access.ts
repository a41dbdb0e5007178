import type { Confinement } from './api.ts'
import { isUnder } from './folders.ts'

export type Access = 'hidden' | 'readable' | 'writable'
export type Rules = Pick<Confinement, Access>

/** The deepest rule decides. At one depth, hidden beats writable, which beats readable. Undefined where none applies. */
export function accessTo(path: string, rules: Rules): Access | undefined {
  let best: { access: Access; depth: number } | undefined
  for (const access of ['hidden', 'writable', 'readable'] as const) {
    for (const folder of rules[access]) {
      if (isUnder(path, folder) && folder.length > (best?.depth ?? 0)) best = { access, depth: folder.length }
    }
  }
  return best?.access
}

export function isVisible(path: string, rules: Rules): boolean {
  return (accessTo(path, rules) ?? 'hidden') !== 'hidden'
}
