// The calls that a transaction makes on the user's files. None follows a link, and each takes any name.

import * as fs from 'node:fs'
import { codeOf } from '../../lib/errors.ts'
import { decodeNames, onDisk } from '../../lib/file-names.ts'
import { contentStampOf } from '../../lib/file-times.ts'
import { at } from '../../lib/pinned.ts'

export function atEntry<T>(path: string, work: (pinned: fs.PathLike) => T): T {
  return at(path, pinned => work(onDisk(pinned)))
}

export function lookAt(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(path), { throwIfNoEntry: false })
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

export function stampAt(path: string): string | undefined {
  const entry = lookAt(path)
  return entry && contentStampOf(entry)
}

export function namesIn(folder: string): string[] {
  return fs.readdirSync(onDisk(folder), 'buffer').map(decodeNames)
}

export function move(from: string, to: string): void {
  atEntry(from, source => atEntry(to, target => fs.renameSync(source, target)))
}

export function removeIfPresent(path: string): void {
  if (lookAt(path)) atEntry(path, pinned => fs.rmSync(pinned, { recursive: true }))
}

/** Whether it was empty, and so could go. */
export function removeEmptyFolder(path: string): boolean {
  try {
    atEntry(path, fs.rmdirSync)
    return true
  } catch {
    return false
  }
}

export function withOpen<T>(path: string, flags: number, work: (file: number) => T): T {
  const mode = flags & fs.constants.O_CREAT ? 0o666 : undefined
  const file = atEntry(path, pinned => fs.openSync(pinned, flags | fs.constants.O_NOFOLLOW, mode))
  try {
    return work(file)
  } finally {
    fs.closeSync(file)
  }
}

export function readBytes(path: string): Buffer {
  return withOpen(path, fs.constants.O_RDONLY, file => fs.readFileSync(file))
}

/** Keeps the inode, and so its hard links and owner. Its blocks are reused, so the old bytes fit on a full disk. */
export function writeInPlace(path: string, bytes: Buffer, mode: number): void {
  withOpen(path, fs.constants.O_WRONLY, file => {
    for (let done = 0; done < bytes.length; ) done += fs.writeSync(file, bytes, done, bytes.length - done, done)
    fs.ftruncateSync(file, bytes.length)
    if ((fs.fstatSync(file).mode & 0o7777) !== mode) fs.fchmodSync(file, mode)
  })
}
