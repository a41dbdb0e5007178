import { createHash } from 'node:crypto'
import { accessSync, constants, existsSync, readdirSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { isInside, realPath } from '../../lib/real-path.ts'

export type Place = Pick<HostService, 'home' | 'workspace'>

const cacheFolders = new WeakMap<Place, string>()

/** One for each project, so that what a command plants in it reaches neither the user's builds nor another project's. */
export function cacheFolder(place: Place): string {
  const folder = cacheFolders.get(place) ?? join(realPath(place.home), 'cache/packages', keyOf(place))
  cacheFolders.set(place, folder)
  return folder
}

export function keyOf({ workspace }: Place): string {
  return createHash('sha256').update(workspace).digest('hex').slice(0, 16)
}

/** Holds what the next start in a workspace must see to. Each name there begins with that workspace's key. */
export function pendingFolder({ home }: Place): string {
  return join(home, 'sandbox/pending')
}

export function pendingFiles(place: Place): string[] {
  const folder = pendingFolder(place)
  const names = existsSync(folder) ? readdirSync(folder) : []
  return names.filter(name => name.startsWith(keyOf(place))).map(name => join(folder, name))
}

export function shelfOf({ home }: Place): string {
  return join(home, 'set-aside')
}

/** Looks along PATH, but not in the workspace, where a command could have put a program of that name. */
export function findProgram(name: string, { workspace }: Place): string | undefined {
  const candidates = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)
  return candidates
    .map(folder => join(folder, name))
    .find(file => {
      try {
        accessSync(file, constants.X_OK)
        return workspace === '/' || !(isInside(workspace, file) || isInside(workspace, realPath(file)))
      } catch {
        return false
      }
    })
}
