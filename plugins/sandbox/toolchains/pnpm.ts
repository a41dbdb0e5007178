import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { entryAt } from '../../../lib/entries.ts'
import type { Additions, Setting } from './additions.ts'
import { usersPnpmHome } from './caches.ts'

/**
 * pnpm notes its store's path in node_modules, and refuses to go on with another. So that the user and commands can
 * take turns, the project's store appears at the path of the user's.
 */
export function pnpmAdditions({ cache, settings, isWritable }: Setting): Additions {
  const home = usersPnpmHome()
  // Beside the cache, since in it a command could put a link in its place, for the next sandbox to mount.
  const [users, own] = [join(home, 'store'), `${cache}-pnpm`]
  // Nothing can be added to a folder that is mounted read-only, and macOS has no mounts.
  const canStandIn = process.platform === 'linux' && (entryAt(users) !== undefined || !entryAt(home))
  const store = isWritable(users) || canStandIn ? users : own
  mkdirSync(own, { recursive: true, mode: 0o700 })
  const config = join(settings, 'pnpm/rc')
  // Up to version 10 it has no variable that npm would not warn of.
  if (!entryAt(dirname(config))) {
    mkdirSync(dirname(config))
    writeFileSync(config, `store-dir=${store}\n`)
  }
  return {
    // It keeps the version that a project asks for in its home.
    env: {
      pnpm_config_store_dir: store,
      ...(!entryAt(join(home, '.tools')) && { PNPM_HOME: join(cache, 'pnpm-home') }),
    },
    writable: [own],
    links: canStandIn && !isWritable(users) ? { [users]: own } : {},
  }
}
