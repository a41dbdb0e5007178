import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Host } from '../host/host.ts'
import { type Layer, parseOverlay } from '../host/overlay.ts'
import { readText } from '../lib/text-file.ts'
import type { LaunchArgs } from './launch-flags.ts'

const OVERLAY = '.dscode/config.yml'

const isWithoutCode = (args: LaunchArgs): boolean => args['no-project-code'] === true || args['project-code'] === false

/** In this order, so that --trust pins nothing under --no-project-code. */
export async function applyTrustFlags(host: Host, args: LaunchArgs): Promise<void> {
  if (isWithoutCode(args)) host.service('trust').trustForWorkOnly()
  if (args.trust) await host.service('trust').record(host.workspace)
}

/** Applies the trust flags, and gives the workspace's overlay if it may be used. */
export async function projectLayer(
  host: Host,
  args: LaunchArgs,
  { builtIn, startState }: { builtIn: Layer[]; startState(): Promise<void> },
): Promise<Layer> {
  const isDryRun = args['dump-config']
  if (!isDryRun) await applyTrustFlags(host, args)
  const file = join(host.workspace, OVERLAY)
  // In the user's home folder, that file is their own overlay.
  if (isWithoutCode(args) || !existsSync(file) || join(host.workspace, '.dscode') === realpathOf(host.home)) return []
  await startState()
  const trust = host.service('trust')
  if (isDryRun && !trust.isTrusted(host.workspace)) {
    if (args.trust) return allowedLayer(file, readText(file), builtIn)
    host.warn(`${file} was not applied, since this folder is not trusted. Add --trust to see it applied.`)
  }
  const text = trust.projectCode({ path: OVERLAY })
  if (text === undefined) return []
  const layer = await allowedLayer(file, text, builtIn)
  return (await trust.arePinned({ modules: layer.flatMap(({ fields }) => fields.name ?? []) })) ? layer : []
}

async function allowedLayer(file: string, text: string, builtIn: Layer[]): Promise<Layer> {
  const { confineProjectLayer } = await import('../rows/project-rules.ts')
  return confineProjectLayer(await parseOverlay({ file, text }), builtIn)
}

function realpathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path
}
