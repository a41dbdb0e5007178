import { closeSync, constants, openSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DscodeError } from './errors.ts'
import { decodeNames, onDisk } from './file-names.ts'

// A command left running can swap a folder for a link at any moment, so a path that was judged may lead elsewhere by
// the time it is used. Linux can say where a descriptor leads, and start a path from one. Elsewhere the path is checked
// once more, just before its use.

const IS_LINUX = process.platform === 'linux'
/** Opens a folder without the right to list it. Node has no name for it. */
const O_PATH = 0o10000000

export function redirected(): Error {
  const message = 'A path leads somewhere else than when this call was allowed.'
  return new DscodeError('FILE_TOOL_REFUSED', { message, hint: 'Check its links, then call again.' })
}

function requireSame(path: string, found: Buffer): void {
  if (decodeNames(found).toLowerCase() !== path.toLowerCase()) throw redirected()
}

/** Runs `work` on a name for the real folder `folder` that no link can redirect meanwhile. */
export function inFolder<T>(folder: string, work: (pinned: string) => T): T {
  if (!IS_LINUX) {
    requireSame(folder, realpathSync.native(onDisk(folder), 'buffer'))
    return work(folder)
  }
  const descriptor = openSync(onDisk(folder), O_PATH | constants.O_DIRECTORY)
  const pinned = `/proc/self/fd/${descriptor}`
  try {
    requireSame(folder, readlinkSync(pinned, 'buffer'))
    return work(pinned)
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(`${pinned}/`, `${folder}/`)
    throw error
  } finally {
    closeSync(descriptor)
  }
}

/** The same for a real path's last step, which `work` must not follow. */
export function at<T>(path: string, work: (pinned: string) => T): T {
  return inFolder(dirname(path), folder => work(join(folder, basename(path))))
}

/** Returns a descriptor of the very file at this real path. */
export function openToRead(path: string): number {
  return at(path, pinned => openSync(pinned, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK))
}
