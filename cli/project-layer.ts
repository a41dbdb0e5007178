import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Host } from '../host/host.ts'
import { type Layer, parseOverlay } from '../host/overlay.ts'
import { readText } from '../lib/text-file.ts'
import type { LaunchArgs } from './launch-flags.ts'

export async function projectLayer(host: Host, args: LaunchArgs, startState: () => Promise<void>): Promise<Layer> {
  if (args.trust && !args['dump-config']) host.service('trust').record(host.workspace)
  const file = join(host.workspace, '.dscode', 'config.yml')
  // In the user's home folder, that file is their own overlay.
  if (!existsSync(file) || join(host.workspace, '.dscode') === realpathOf(host.home)) return []
  await startState()
  if (args.trust || host.service('trust').isTrusted(host.workspace)) return parseOverlay({ file, text: readText(file) })
  host.warn(`${file} was not applied, since this folder is not trusted. Add --trust to trust it.`)
  return []
}

function realpathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path
}
