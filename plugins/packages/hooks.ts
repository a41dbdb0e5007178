import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { hookCommands } from '../../lib/hook-table.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import type { Added } from '../../rows/registry.ts'
import type { PackageHooks } from './api.ts'
import type { Contents } from './contents.ts'
import { dataFolder } from './places.ts'

export function commandsOf({ hooks = [] }: Contents): string[] {
  return hooks.flatMap(({ table }) => hookCommands(table))
}

/** Whether the user has said yes to these very hooks. A plugin added with --dev may change them afterwards. */
export function areHooksAccepted({ acceptedHooks, hash }: Added, { hooks }: Contents): boolean {
  return acceptedHooks !== undefined && (!hash || isDeepStrictEqual(acceptedHooks, hooks))
}

/** `contents`: absent if the plugin is changed or broken. The hooks that were accepted are then given, as off. */
export function hooksOf(home: string, added: Added, contents: Contents | undefined): PackageHooks[] {
  const { id, path, acceptedHooks } = added
  const inForce = contents && areHooksAccepted(added, contents) ? contents.hooks : undefined
  const place = { id, root: realOrGiven(resolve(home, path)), data: dataFolder(home, id) }
  return (inForce ?? acceptedHooks ?? []).map(hooks => ({ ...place, ...hooks, isOff: !inForce }))
}
