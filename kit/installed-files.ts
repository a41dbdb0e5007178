import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isInside, userHome } from '../lib/real-path.ts'
import type { PathPolicy } from '../plugins/permissions/api.ts'

/**
 * A plugin or a command of the user's lies out of sight, and yet its texts send the model to its files.
 * `roots` are real paths. One that holds the home or a hidden path is more than that, and stays closed.
 */
export function withInstalled(policy: PathPolicy, roots: string[]): PathPolicy {
  const holdsSecrets = (root: string): boolean => [userHome(), ...policy.hidden].some(path => isInside(root, path))
  const opened = roots.filter(root => existsSync(root) && !holdsSecrets(root))
  if (opened.length === 0) return policy
  // git's own files may hold the token of a remote.
  const histories = opened
    .filter(root => !policy.readable.some(path => isInside(path, root)))
    .map(root => join(root, '.git'))
    .filter(existsSync)
  return { ...policy, readable: [...policy.readable, ...opened], hidden: [...policy.hidden, ...histories] }
}
