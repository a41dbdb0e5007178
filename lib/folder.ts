import { realpathSync, statSync } from 'node:fs'
import { DscodeError } from './errors.ts'

/** The real path of a folder that must exist. */
export function realFolder(path: string, hint: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path)
  } catch {
    // Missing, behind a file or forbidden: the fix is the same.
  }
  throw new DscodeError('FOLDER_MISSING', { message: `There is no folder at ${path}.`, hint })
}
