import { accessSync, closeSync, constants, readFileSync } from 'node:fs'
import { messageOf } from '../../lib/errors.ts'
import { openToRead } from '../../lib/pinned.ts'
import type { Transaction } from '../transactions/api.ts'
import type { Target } from './paths.ts'
import { refusal } from './wording.ts'

export interface Change extends Target {
  /** Undefined for a file that is created. */
  before?: Buffer
  /** Undefined for a file that is deleted. */
  after?: Buffer
  /** For a file that is moved here. */
  mode?: number
}

export function readBytes(path: string): Buffer {
  const file = openToRead(path)
  try {
    return readFileSync(file)
  } finally {
    closeSync(file)
  }
}

/** Makes all the changes or none. */
export function commit(transaction: Transaction, changes: Change[]): void {
  for (const change of changes) if (change.before && change.after) requireWritable(change)
  if (changes.length === 0) return
  transaction.commit({
    what: "a file tool's change",
    changes: changes.map(({ path, after, mode }) => ({
      path,
      mode,
      keepsHardLinks: true,
      content: after && (() => after),
    })),
  })
}

/** A rename would replace even a file that the user has made read-only. */
function requireWritable({ name, path }: Target): void {
  try {
    accessSync(path, constants.W_OK)
  } catch (error) {
    throw refusal(`Cannot change ${name} (${messageOf(error)}). No file was changed.`, 'Check its permissions.')
  }
}
