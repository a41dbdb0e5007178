import { accessSync, constants, mkdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { codeOf, DscodeError, messageOf } from './errors.ts'

const CAUSES: [RegExp, string, string][] = [
  [/^(EEXIST|ENOTDIR)$/, 'a file is in the place of a folder', 'Move that file away'],
  [/^EROFS$/, 'it is on a read-only file system', 'Mount it for writing'],
  [/^(EACCES|EPERM)$/, 'it is read-only or closed to this user', 'Mend its owner or permissions (chown, chmod)'],
  [/^(ENOSPC|EDQUOT)$/, 'the disk is full', 'Free some space'],
]

/** Makes the home and its folder of locks, which it returns. Throws, naming the cause, unless both can be written. */
export function prepareHome(home: string): string {
  const locks = join(home, 'run')
  for (const folder of [home, locks]) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      accessSync(folder, constants.W_OK | constants.X_OK)
    } catch (cause) {
      throw unusable(folder, cause)
    }
  }
  return locks
}

/** For a path of the home on which a system call failed. */
export function unusable(path: string, cause: unknown): DscodeError {
  const [, why = messageOf(cause), fix = 'Mend that'] = CAUSES.find(([code]) => code.test(codeOf(cause) ?? '')) ?? []
  const hint = `${fix}, or set DSCODE_HOME to a folder that you can write.`
  return new DscodeError('HOME_UNUSABLE', { message: `Cannot use ${path}: ${why}.`, hint, cause })
}

/** dscode's own folder, unless a program names another. */
export function defaultHome(): string {
  return resolve(process.env.DSCODE_HOME || join(homedir(), '.dscode'))
}

/** Holds the workspaces of an evaluation's trials. */
export const trialsFolder = (home: string): string => join(home, 'tmp/trials')

/** Holds the clones of a worker's jobs. */
export const jobsFolder = (home: string): string => join(home, 'tmp/jobs')
