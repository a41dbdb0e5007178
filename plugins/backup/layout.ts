import { join } from 'node:path'
import { readTextIfPresent } from '../../lib/text-file.ts'

/** Where each restore keeps the state that it replaced. */
export const REPLACED = 'replaced'
/** Holds the time of the last restore. */
export const RESTORED_AT = 'restored-at'

/** Worktrees are checkouts that their repositories know by path, so a restore must leave them where they are. */
const NOT_STATE = ['run', 'logs', 'cache', 'caches', 'sandbox', 'tmp', 'worktrees', 'unfinished', REPLACED]

/** Whatever a plugin keeps at the top of the home is state, unless its name says otherwise. */
export function isState(name: string): boolean {
  return !NOT_STATE.includes(name) && !name.endsWith('.lock')
}

export function isCredentials(name: string): boolean {
  return /^\.?credentials/.test(name)
}

export function restoredAt(home: string): number | undefined {
  return Date.parse(readTextIfPresent(join(home, RESTORED_AT))?.trim() ?? '') || undefined
}
