import { basename } from 'node:path'
import { isInside } from '../../lib/real-path.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Call } from '../tools/api.ts'
import { tryRealPath } from './entries.ts'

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

/** These record which branch follows which in git's config. */
const TRACKS = /\bgit\s[^\n;|&]*?(?<=\s)(checkout\s|switch\s|branch\s+(-[dDmMtu]|--(delete|move|track|(un)?set-up)))/

export function leaveOf(call: Call, permissions: Permissions): Leave | undefined {
  const { writes = [], sandboxed, command = '' } = call.action
  const named = [...writes, ...permissions.protectedWrites(call)]
  const movesTree = sandboxed === true && MOVES_THE_TREE.test(command)
  const tracks = sandboxed === true && TRACKS.test(command)
  if (named.length === 0 && !movesTree && !tracks) return undefined
  const approved = named.flatMap(path => [path, tryRealPath(path) ?? path])
  const instructions = movesTree
    ? permissions.paths(call.session).protectedNames.filter(name => name.endsWith('.md'))
    : []
  const defers = (path: string): boolean => instructions.includes(basename(path))
  const lifts = (path: string): boolean =>
    defers(path) ||
    (tracks && path.endsWith('/.git/config')) ||
    approved.some(write => isInside(path, write) || isInside(write, path))
  return { approved, defers, lifts }
}
