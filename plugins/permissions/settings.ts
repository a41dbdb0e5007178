import { DscodeError, usageError } from '../../lib/errors.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import type { Proposal } from '../agent/api.ts'
import type { Paths } from './paths.ts'
import type { Rights } from './rights.ts'
import { requireWellFormed } from './well-formed.ts'

/** Refuses settings that are malformed or that the folder's trust rules out. */
export function vetSettings(
  { changes, current, parent }: Proposal,
  { rights, paths }: { rights: Rights; paths: Paths },
): void {
  requireWellFormed(changes)
  if (changes.addDirs) changes.addDirs = changes.addDirs.map(realOrGiven)
  const secret = changes.addDirs?.find(folder => paths.isHidden(folder))
  if (secret) {
    const message = `${secret} holds credentials or dscode's own state, which are never readable.`
    throw usageError(message, 'Give --add-dir another folder.')
  }
  // Adding a rule on resume must not lift the earlier ones.
  for (const list of ['deny', 'ask'] as const) {
    if (changes[list]) changes[list] = [...new Set([...(current[list] ?? []), ...changes[list]])]
  }
  const wider = changes.permission && changes.permission !== 'read-only' ? `The ${changes.permission} preset` : ''
  const wanted = changes.approveAll ? '--approve-all' : wider
  if (!wanted || parent || rights.isTrusted) return
  const message = `${wanted} needs a trusted folder, and this one is not.`
  throw new DscodeError('UNTRUSTED', { message, hint: 'If you trust what is in it, add --trust.', exitCode: 3 })
}
