import * as fs from 'node:fs'
import { basename, join } from 'node:path'
import { unfinishedRestore } from '../../lib/presence.ts'
import { isCredentials, isState, REPLACED } from './layout.ts'

/** Enough to take a swap back from any point. */
interface Journal {
  /** The folder in `replaced/` that takes the earlier state. */
  kept: string
  incoming: string[]
}

export const stagingFolder = (home: string): string => join(home, REPLACED, '.incoming')

/**
 * Puts the staged state in place, and returns where the earlier one went. Credentials stay, unless the backup has its
 * own. Synchronous, so that no signal is handled half-way.
 */
export function swap(home: string): string | undefined {
  const staging = stagingFolder(home)
  const incoming = fs.readdirSync(staging)
  const outgoing = fs
    .readdirSync(home)
    .filter(name => isState(name) && (!isCredentials(name) || incoming.includes(name)))
  const kept = fs.mkdtempSync(join(home, REPLACED, `${new Date().toISOString().replace(/:|\..*/g, '')}-`))
  writeJournal(home, { kept: basename(kept), incoming })
  try {
    move(outgoing, { from: home, to: kept })
    move(incoming, { from: staging, to: home })
  } catch (error) {
    undoUnfinishedSwap(home)
    throw error
  }
  removeJournal(home)
  if (outgoing.length > 0) return kept
  fs.rmdirSync(kept)
  return undefined
}

/** Safe to repeat, should this be cut short too. */
export function undoUnfinishedSwap(home: string): void {
  if (!fs.existsSync(unfinishedRestore(home))) return
  const journal = JSON.parse(fs.readFileSync(unfinishedRestore(home), 'utf8')) as Journal
  const [staging, kept] = [stagingFolder(home), join(home, REPLACED, journal.kept)]
  const waiting = fs.readdirSync(staging)
  const arrived = journal.incoming.filter(name => !waiting.includes(name))
  move(arrived, { from: home, to: staging })
  move(fs.readdirSync(kept), { from: kept, to: home })
  removeJournal(home)
  fs.rmdirSync(kept)
}

function writeJournal(home: string, journal: Journal): void {
  const file = unfinishedRestore(home)
  fs.writeFileSync(`${file}.new`, JSON.stringify(journal), { flush: true })
  fs.renameSync(`${file}.new`, file)
  flush(join(home, REPLACED))
}

function removeJournal(home: string): void {
  fs.rmSync(unfinishedRestore(home))
  flush(join(home, REPLACED))
}

function move(names: string[], { from, to }: { from: string; to: string }): void {
  for (const name of names) fs.renameSync(join(from, name), join(to, name))
  flush(to)
  flush(from)
}

function flush(folder: string): void {
  const descriptor = fs.openSync(folder, 'r')
  try {
    fs.fsyncSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}
