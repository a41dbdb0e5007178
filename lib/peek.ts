// Looks at paths that may be missing, forbidden or anything but a file. None of these throws.
import { readFileSync, type Stats, statSync } from 'node:fs'

export function statIfReachable(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

export function isFile(path: string): boolean {
  return statIfReachable(path)?.isFile() ?? false
}

export function isFolder(path: string): boolean {
  return statIfReachable(path)?.isDirectory() ?? false
}

/** Empty for anything but a regular file that can be read. A pipe in its place would never end. */
export function textOrNothing(file: string, maxBytes = Number.POSITIVE_INFINITY): string {
  const stats = statIfReachable(file)
  try {
    return stats?.isFile() && stats.size <= maxBytes ? new TextDecoder().decode(readFileSync(file)) : ''
  } catch {
    return ''
  }
}
