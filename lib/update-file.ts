import { randomUUID } from 'node:crypto'
import { existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type Database from 'better-sqlite3'
import { codeOf, DscodeError, messageOf } from './errors.ts'
import { prepareHome } from './home.ts'
import { takeLock } from './sqlite.ts'
import { readTextIfPresent } from './text-file.ts'

const LOCK_WAIT_MS = 15_000

interface Update {
  home: string
  file: string
  /** By default the file keeps its mode, and a new one is private. */
  mode?: number
  /** Gets the empty string for a missing file. If it throws, nothing changes. */
  change(text: string): string | Promise<string>
}

/** Rewrites a file whole or not at all, one process at a time. */
export async function updateFile({ home, file, mode, change }: Update): Promise<void> {
  const lock = await lockForChange(home, file)
  try {
    const before = readTextIfPresent(file) ?? ''
    const after = await change(before)
    if (after !== before) replaceFile(file, after, mode)
  } finally {
    lock.close()
  }
}

/** A link, as into a repository of dotfiles, stays a link. */
export function replaceFile(file: string, text: string, mode?: number): void {
  const target = existsSync(file) ? realpathSync(file) : file
  const draft = `${target}.${randomUUID().slice(0, 8)}.tmp`
  try {
    const kept = statSync(target, { throwIfNoEntry: false })?.mode
    writeFileSync(draft, text, { mode: mode ?? kept ?? 0o600, flag: 'wx', flush: true })
    renameSync(draft, target)
  } catch (cause) {
    rmSync(draft, { force: true })
    throw unwritable(file, cause)
  }
}

/** Waits until no other dscode is changing the file. Close the lock when done. */
export async function lockForChange(home: string, file: string): Promise<Database.Database> {
  const lockFile = join(prepareHome(home), `${basename(file)}.editing`)
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(10 + Math.random() * 30)) {
    try {
      return takeLock(lockFile, { timeout: 0 })
    } catch (cause) {
      if (cause instanceof DscodeError) throw cause
      if (codeOf(cause) !== 'SQLITE_BUSY') throw unwritable(file, cause)
    }
    if (Date.now() > deadline) {
      throw new DscodeError('FILE_BUSY', { message: `Another dscode is changing ${file}.`, hint: 'Try again.' })
    }
  }
}

function unwritable(file: string, cause: unknown): DscodeError {
  const hint = 'It is unchanged. Check the free space and the permissions of its folder.'
  return new DscodeError('FILE_UNWRITABLE', { message: `Cannot write ${file} (${messageOf(cause)}).`, hint, cause })
}
