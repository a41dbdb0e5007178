import { createHash } from 'node:crypto'
import { constants, createReadStream } from 'node:fs'
import { chmod, copyFile, open } from 'node:fs/promises'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'

export interface Checksum {
  bytes: number
  sha256: string
}

/** Returns the checksum of the copy, since the source may be changing. */
export async function copy(from: string, to: string, executable = false): Promise<Checksum> {
  await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
  return seal(to, executable)
}

/** Makes a new file private, sees it onto the disk, and returns its checksum. */
export async function seal(file: string, executable = false): Promise<Checksum> {
  await chmod(file, executable ? 0o700 : 0o600)
  const handle = await open(file, 'r+')
  await handle.sync().finally(() => handle.close())
  const hash = createHash('sha256')
  let bytes = 0
  for await (const chunk of createReadStream(file)) {
    hash.update(chunk)
    bytes += chunk.length
  }
  return { bytes, sha256: hash.digest('hex') }
}

export function failure(what: string, cause: unknown): DscodeError {
  if (cause instanceof DscodeError) return cause
  const isFull = /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR)/.test(codeOf(cause) ?? '')
  const hint = isFull ? 'The disk may be full: free some space, and try again.' : 'Check the path and its permissions.'
  return new DscodeError('BACKUP_FAILED', { message: `${what}: ${messageOf(cause)}.`, hint, cause })
}
