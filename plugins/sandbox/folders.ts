import { createHash } from 'node:crypto'
import { accessSync, constants, existsSync, readdirSync, readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import type { HostService } from '../../host/api.ts'
import { packageRoot } from '../../lib/package-root.ts'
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

let machine: string | undefined

/** A process id means something only where it was given, and a home may be shared. */
export function machineName(): string {
  const namespace = (): string =>
    process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid').replace(/\D/g, '') : ''
  machine ??= `${hostname().replace(/\W/g, '').slice(0, 16)}${namespace()}`
  return machine
}

/** For the temporary files of one session, or of one isolated process. It is made when it is first needed. */
export function scratchFolder(place: Place, id: string): string {
  return `${dirname(dirname(cacheFolder(place)))}/sandbox/${machineName()}-${process.pid}-${id.slice(-12)}`
}

/** Node and one of dscode's own small programs, by the real paths that a sandbox shows. */
export function entryCommand(name: string): string[] {
  return [realPath(process.execPath), realPath(join(packageRoot, `dist/entries/${name}.cjs`))]
}

/** Looks along PATH, but not in the workspace, where a command could have put a program of that name. */
export function findProgram(name: string, { workspace }: Pick<Place, 'workspace'>): string | undefined {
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
