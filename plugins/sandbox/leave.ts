import { basename } from 'node:path'
import type { Permissions } from '../permissions/api.ts'
import type { Call } from '../tools/api.ts'
import { tryRealPath } from './entries.ts'
import { isUnder } from './folders.ts'

/** What one running call may do at protected paths. */
export interface Leave {
  /** The user, or a rule of theirs, allowed writing these. */
  approved: string[]
  /** git may have to rewrite these, so they are judged once the call is over. */
  defers(path: string): boolean
  /** The paths whose mounts are in the call's way. */
  lifts(path: string): boolean
}

/** A loose match does no harm, since it only trades a mount for a check. */
const MOVES_THE_TREE = /\bgit\s[^\n;|&]*?(?<=\s)(checkout|switch|rebase|merge|pull|reset|cherry-pick|revert)(\s|$)/

export function leaveOf(call: Call, permissions: Permissions): Leave | undefined {
  const { writes = [], sandboxed, command = '' } = call.action
  const named = [...writes, ...permissions.protectedWrites(call)]
  const movesTree = sandboxed === true && MOVES_THE_TREE.test(command)
  if (named.length === 0 && !movesTree) return undefined
  const approved = named.flatMap(path => [path, tryRealPath(path) ?? path])
  const instructions = movesTree
    ? permissions.paths(call.session).protectedNames.filter(name => name.endsWith('.md'))
    : []
  const defers = (path: string): boolean => instructions.includes(basename(path))
  const lifts = (path: string): boolean =>
    defers(path) || approved.some(write => isUnder(write, path) || isUnder(path, write))
  return { approved, defers, lifts }
}
