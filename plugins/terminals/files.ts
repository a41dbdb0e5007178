import { existsSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { commandFile, packageRoot } from '../../lib/package-root.ts'

/** What a sandbox must show for a terminal to be made in it, as real paths. */
export interface Files {
  relay: string
  /** The folder that holds the library, and beside it the addon's package or a link to that. */
  scope: string
  addon: string
}

/** Every start asks, and `require.resolve` would take a millisecond over reading manifests. */
export function findFiles(): Files | undefined {
  const places = createRequire(commandFile).resolve.paths('@lydell/node-pty') ?? []
  const library = places.map(place => join(place, '@lydell/node-pty')).find(existsSync)
  const addon = library && `${realpathSync.native(library)}-${process.platform}-${process.arch}`
  if (!addon || !existsSync(addon)) return undefined
  const relay = join(packageRoot, 'dist/entries/terminal-relay.cjs')
  return { relay, scope: join(addon, '..'), addon: realpathSync.native(addon) }
}
