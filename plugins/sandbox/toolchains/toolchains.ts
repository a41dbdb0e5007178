import type { Additions, Setting } from './additions.ts'
import { borrowedFolders, cacheVariables, knownCaches } from './caches.ts'
import { jvmAdditions } from './jvm.ts'
import { mirrorAdditions } from './mirrors.ts'
import { pnpmAdditions } from './pnpm.ts'

export function toolchainAdditions(setting: Setting): Additions[] {
  const { settings } = setting
  const env = cacheVariables(setting.cache, setting.isWritable)
  const caches = {
    env: { ...env, XDG_CONFIG_HOME: settings, XDG_STATE_HOME: settings },
    readable: knownCaches().flatMap(borrowedFolders),
  }
  return [caches, mirrorAdditions(setting.folder), jvmAdditions(setting), pnpmAdditions(setting)]
}
