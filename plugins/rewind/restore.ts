import { randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf, messageOf } from '../../lib/errors.ts'
import { isRealFolder, lineage } from './disk.ts'
import type { Change } from './snapshots.ts'

/**
 * Applies changes to the workspace, taking new contents from the folder `source`. Unlike a forced checkout it clears
 * nothing out of its way. Returns the files that it could not change, each with the reason.
 */
export function restore({ root, source, changes }: { root: string; source: string; changes: Change[] }): string[] {
  const failures: string[] = []
  // Removals first: a file may stand where a folder has to go.
  for (const { path, after } of [...changes.filter(({ after }) => !after), ...changes.filter(({ after }) => after)]) {
    try {
      makeFolders(root, path)
      if (after) replace(join(source, path), join(root, path))
      else remove(root, path)
    } catch (error) {
      failures.push(`${path} (${codeOf(error) ?? messageOf(error)})`)
    }
  }
  return failures
}

/** Throws where a link stands in for a folder, since it may lead out of the workspace. */
function makeFolders(root: string, path: string): void {
  for (const folder of lineage(path).slice(1).reverse()) {
    if (!isRealFolder(join(root, folder))) fs.mkdirSync(join(root, folder))
  }
}

function remove(root: string, path: string): void {
  fs.unlinkSync(join(root, path))
  for (const folder of lineage(path).slice(1)) {
    try {
      fs.rmdirSync(join(root, folder))
    } catch {
      return // It still holds something.
    }
  }
}

function replace(source: string, target: string): void {
  const temporary = join(dirname(target), `.dscode-${randomUUID()}`)
  const wanted = fs.lstatSync(source)
  const existing = fs.lstatSync(target, { throwIfNoEntry: false })
  try {
    if (wanted.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), temporary)
    else {
      fs.copyFileSync(source, temporary, fs.constants.COPYFILE_EXCL)
      if (existing?.isFile()) fs.chmodSync(temporary, modeFor(existing.mode, wanted.mode))
    }
    if (existing?.isDirectory()) fs.rmdirSync(target)
    fs.renameSync(temporary, target)
  } finally {
    fs.rmSync(temporary, { force: true })
  }
}

/** A snapshot knows only whether a file was executable. The rest of its mode stays as it is. */
function modeFor(existing: number, wanted: number): number {
  if ((existing & 0o100) === (wanted & 0o100)) return existing
  return wanted & 0o100 ? existing | ((existing & 0o444) >> 2) : existing & ~0o111
}
