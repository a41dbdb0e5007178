import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isInside, realOrGiven } from '../lib/real-path.ts'
import type { PathPolicy } from '../plugins/permissions/api.ts'

/** A fetched plugin lies in dscode's home, which is hidden, and yet its texts send the model to its files. */
export function withInstalled(policy: PathPolicy, { home, roots }: { home: string; roots: string[] }): PathPolicy {
  const installed = roots.filter(root => isInside(join(realOrGiven(home), 'plugins'), root) && existsSync(root))
  return installed.length > 0 ? { ...policy, readable: [...policy.readable, ...installed] } : policy
}
