import { deepest } from '../../lib/real-path.ts'
import type { Confinement } from './api.ts'

export type Access = 'hidden' | 'readable' | 'writable'
export type Rules = Pick<Confinement, Access>

/**
 * Between a hidden path and another, the deeper one decides, and hidden wins a tie. A readable path takes nothing from
 * a writable one around it, as with a `.venv` on PATH. Undefined where no rule applies.
 */
export function accessTo(path: string, rules: Rules): Access | undefined {
  const hidden = deepest(rules.hidden, path)
  if (deepest(rules.writable, path) > hidden) return 'writable'
  if (deepest(rules.readable, path) > hidden) return 'readable'
  return hidden > 0 ? 'hidden' : undefined
}

export function isVisible(path: string, rules: Rules): boolean {
  return (accessTo(path, rules) ?? 'hidden') !== 'hidden'
}
