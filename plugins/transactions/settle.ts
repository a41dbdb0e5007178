// The two ends of a transaction. Each is safe to repeat, should it be cut short too.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setAside, setAsideFolder } from '../../kit/set-aside.ts'
import { messageOf } from '../../lib/errors.ts'
import { sha256 } from '../../lib/hash.ts'
import { isInside } from '../../lib/real-path.ts'
import { lookAt, move, readBytes, removeEmptyFolder, removeIfPresent, stampAt, writeInPlace } from './disk.ts'
import type { Entry, Journal, State, Step } from './journal.ts'

export interface Outcome {
  /** If not, the journal is kept for the next start. */
  isSettled: boolean
  /** What is not as it was, in sentences. */
  notes: string[]
}

/** Deletes what was replaced. The changes stand whatever happens here, so a failure is left to the next start. */
export function finish(journal: Journal, { steps, tidyBelow }: Entry): Outcome {
  return settle(journal, steps, step => {
    if (step.type !== 'remove') return undefined
    removeIfPresent(step.kept)
    if (tidyBelow) removeEmptied(dirname(step.path), tidyBelow)
    return undefined
  })
}

/** `isLate`: the Host died, so the user may have worked on the files since. */
export function rollBack(journal: Journal, entry: Entry & { state: State; isLate?: boolean }, home: string): Outcome {
  return settle(journal, entry.steps.toReversed(), step => {
    if (step.type === 'create') removeIfPresent(step.draft)
    if (entry.state === 'drafting') return undefined
    if (step.type === 'remove') return putBack(step, home)
    if (step.type === 'overwrite') return writeBack(step, { journal, home, isLate: entry.isLate })
    if (step.type === 'create') return takeAway(step)
    removeEmptyFolder(step.path)
    return undefined
  })
}

/** Stops at a failure, since a later step may depend on it. */
function settle(journal: Journal, steps: Step[], settleStep: (step: Step) => string | undefined): Outcome {
  const notes: string[] = []
  try {
    for (const step of steps) {
      const note = settleStep(step)
      if (note) notes.push(note)
    }
  } catch (error) {
    return { isSettled: false, notes: [...notes, `(${messageOf(error)})`] }
  }
  try {
    journal.remove()
  } catch {
    // The next start finds nothing left to do, and removes it.
  }
  return { isSettled: true, notes }
}

function removeEmptied(folder: string, top: string): void {
  if (folder === top || !isInside(top, folder)) return
  if (!lookAt(folder) || removeEmptyFolder(folder)) removeEmptied(dirname(folder), top)
}

function takeAway({ path, stamp, replaces }: Extract<Step, { type: 'create' }>): string | undefined {
  // A file with another stamp is the old one, or has the user's work in it.
  if (stampAt(path) !== stamp) return undefined
  if (replaces && !lookAt(replaces)) return `${path} stays changed, since its old version has been deleted.`
  removeIfPresent(path)
  return undefined
}

function putBack({ path, kept }: Extract<Step, { type: 'remove' }>, home: string): string | undefined {
  if (!lookAt(kept)) return undefined
  if (lookAt(path))
    return `${path} has been changed since, and stays. What it held before is in ${setAside(kept, home)}.`
  move(kept, path)
  return undefined
}

function writeBack(
  { path, copy, oldMode, newHash }: Extract<Step, { type: 'overwrite' }>,
  { journal, home, isLate }: { journal: Journal; home: string; isLate: boolean | undefined },
): string | undefined {
  const file = join(journal.folder, copy)
  if (!existsSync(file)) return undefined
  if (!lookAt(path)?.isFile())
    return `${path} is gone. What it held before is in ${keep(readFileSync(file), path, home)}.`
  const [old, present] = [readFileSync(file), readBytes(path)]
  // It is half written, or the user has edited it. Nothing tells which.
  const isUnknown = isLate && !present.equals(old) && sha256(present) !== newHash
  const note = isUnknown ? `What ${path} held just now is in ${keep(present, path, home)}.` : undefined
  if (!present.equals(old)) writeInPlace(path, old, oldMode)
  rmSync(file)
  return note
}

function keep(bytes: Buffer, path: string, home: string): string {
  const file = join(setAsideFolder(path, home), basename(path))
  writeFileSync(file, bytes)
  return file
}
