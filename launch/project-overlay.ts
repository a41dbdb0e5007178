import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Host } from '../host/host.ts'
import { type Overlay, parseOverlay } from '../host/overlay.ts'
import { readText } from '../lib/text-file.ts'
import type { Composition, Place } from './api.ts'

const OVERLAY = '.dscode/config.yml'

/** In this order, so that --trust pins nothing under --no-project-code. */
export async function applyTrust(host: Host, { trust, withoutProjectCode }: Place): Promise<void> {
  if (withoutProjectCode) host.service('trust').trustForWorkOnly()
  if (trust) await host.service('trust').record(host.workspace)
}

/** The workspace's overlay, if it may be used. */
export async function projectOverlay(
  host: Host,
  { isDryRun, withoutProjectCode, trust: wouldTrust }: Composition,
  { builtIn, startState }: { builtIn: Overlay[]; startState(): Promise<void> },
): Promise<Overlay> {
  const file = join(host.workspace, OVERLAY)
  // In the user's home folder, that file is their own overlay.
  if (withoutProjectCode || !existsSync(file) || join(host.workspace, '.dscode') === realpathOf(host.home)) return []
  await startState()
  const trust = host.service('trust')
  if (isDryRun && !trust.isTrusted(host.workspace)) {
    if (wouldTrust) return allowedOverlay(file, readText(file), builtIn)
    host.warn(`${file} was not applied, since this folder is not trusted. Add --trust to see it applied.`)
  }
  const text = trust.projectCode({ path: OVERLAY })
  if (text === undefined) return []
  const overlay = await allowedOverlay(file, text, builtIn)
  return (await trust.arePinned({ modules: overlay.flatMap(({ fields }) => fields.name ?? []) })) ? overlay : []
}

async function allowedOverlay(file: string, text: string, builtIn: Overlay[]): Promise<Overlay> {
  const { confineProjectOverlay } = await import('../rows/project-rules.ts')
  return confineProjectOverlay(await parseOverlay({ file, text }), builtIn)
}

function realpathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : path
}
