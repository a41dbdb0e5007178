import type { Environment } from '../../processes/api.ts'
import { borrowedFolders, cacheVariables, knownCaches } from './caches.ts'
import { jvmAdditions } from './jvm.ts'
import { mirrorAdditions } from './mirrors.ts'
import { pnpmAdditions } from './pnpm.ts'

/** Where a new sandbox's tools are to work. */
export interface Setting {
  /** For config files. Commands can read it, and not write it. */
  folder: string
  /** The project's cache. */
  cache: string
  /** A writable folder that takes the place of `~/.config` and `~/.local/state`. */
  settings: string
  proxyPort: number
  isWritable(path: string): boolean
}

/** What tools need of a sandbox beyond its policy. */
export interface Additions {
  env: Environment
  /** Paths that are to lead elsewhere. */
  links?: Record<string, string>
  /** As the tools name them, links and all. */
  readable?: string[]
  /** Folders of dscode's own. */
  writable?: string[]
}

export function toolchainAdditions(setting: Setting): Additions[] {
  const { settings } = setting
  const env = cacheVariables(setting.cache, setting.isWritable)
  const caches = {
    env: { ...env, XDG_CONFIG_HOME: settings, XDG_STATE_HOME: settings },
    readable: knownCaches().flatMap(borrowedFolders),
  }
  return [caches, mirrorAdditions(setting.folder), jvmAdditions(setting), pnpmAdditions(setting)]
}
