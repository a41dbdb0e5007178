import { join } from 'node:path'
import type { Undo } from '../../host/api.ts'
import { withPathsMoved } from '../../kit/copy-ignored.ts'
import type { Worktree } from '../../kit/worktree.ts'
import { AGENT_FILE_NAMES } from '../../lib/agent-files.ts'
import type { Dependencies } from './dependencies.ts'

export type Isolate = (worktree: Worktree) => Undo

/**
 * Keeps the sessions that work in a copy away from the original. A path to it can lie anywhere, such as in a CMake cache
 * or a virtual environment elsewhere, and would have the tests judge the wrong code. Hidden, it makes them fail instead.
 */
export function addIsolation({ permissions, processes }: Dependencies): Isolate {
  const copies = new Map<string | undefined, Worktree>()

  permissions.hooks.paths.tap('attempts', (policy, session) => {
    const project = copies.get(session?.cwd)?.project
    if (!project) return policy
    const workspace = session?.parent?.cwd ?? project
    // Hooks run their scripts from these, as they were pinned.
    const agentFiles = AGENT_FILE_NAMES.map(name => join(workspace, name))
    const readable = policy.readable.filter(path => path !== project && path !== workspace)
    return { ...policy, readable: [...readable, ...agentFiles], hidden: [...policy.hidden, project] }
  })
  // For an activated virtual environment, PYTHONPATH, and the PATH that `npm run` gives.
  processes.hooks.environment.tap('attempts', (environment, session) => {
    const copy = copies.get(session?.cwd)
    if (!copy) return environment
    const move = { from: copy.project, to: copy.root }
    return Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, withPathsMoved(value, move)]))
  })

  return worktree => {
    copies.set(worktree.cwd, worktree)
    return () => void copies.delete(worktree.cwd)
  }
}
