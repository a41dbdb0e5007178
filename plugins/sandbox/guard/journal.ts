import { randomUUID } from 'node:crypto'
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import type { HostService } from '../../../host/api.ts'
import { messageOf } from '../../../lib/errors.ts'
import { trySignal } from '../../../lib/process-tree.ts'
import { entryAt } from '../entries.ts'
import { keyOf, type Place, pendingFiles, pendingFolder, shelfOf } from '../folders.ts'
import { machineName } from '../scratch.ts'
import { Guard, type GuardMemory, type GuardOptions } from './guard.ts'
import { childrenOf } from './tree-index.ts'

type Subject = Pick<GuardOptions, 'policy' | 'cwd' | 'mounted'>

interface Entry {
  subject: Subject
  memory: GuardMemory
  start: number
}

/** A time during which commands could write to some folders. */
export interface Lifetime {
  start: number
  end: number
  writable: string[]
}

const BEAT_MS = 1000
/** How long after the last beat a command may still have run. */
const SLACK_MS = 3 * BEAT_MS

/**
 * Keeps a guard's memory on disk, so that the next start can make the check that a killed Host owed. The file's time
 * is when a command last ran, or zero while all has been checked.
 */
export class Journal {
  readonly #place: Place
  readonly #guard: Guard
  readonly #entry: Entry
  readonly #file: string
  #savedVersion: number | undefined
  #beat: NodeJS.Timeout | undefined

  constructor({ place, subject, guard }: { place: Place; subject: Subject; guard: Guard }) {
    this.#place = place
    this.#guard = guard
    this.#entry = { subject, memory: guard.memory, start: Date.now() }
    this.#file = join(pendingFolder(place), `${keyOf(place)}-${machineName()}-${process.pid}-${randomUUID()}.guard`)
  }

  update({ isBusy }: { isBusy: boolean }): void {
    const isSaved = this.#savedVersion === this.#guard.version
    if (!isSaved) this.#save()
    if (isSaved && isBusy === (this.#beat !== undefined)) return
    clearInterval(this.#beat)
    this.#beat = isBusy ? setInterval(() => this.#stamp(), BEAT_MS).unref() : undefined
    this.#stamp()
  }

  close(): void {
    clearInterval(this.#beat)
    if (existsSync(this.#file)) retire(this.#place, this.#file, this.#entry)
  }

  #save(): void {
    mkdirSync(pendingFolder(this.#place), { recursive: true, mode: 0o700 })
    writeFileSync(`${this.#file}.new`, serialize(this.#entry), { mode: 0o600 })
    renameSync(`${this.#file}.new`, this.#file)
    this.#savedVersion = this.#guard.version
  }

  #stamp(): void {
    const time = this.#beat ? new Date() : 0
    try {
      utimesSync(this.#file, time, time)
    } catch {
      // Someone removed it, so the next update writes it anew.
      this.#savedVersion = undefined
    }
  }
}

/** Leaves a warning for the next start in this workspace. */
export function leaveNote(place: Place, text: string): void {
  mkdirSync(pendingFolder(place), { recursive: true, mode: 0o700 })
  writeFileSync(join(pendingFolder(place), `${keyOf(place)}-${randomUUID()}.note`), text)
}

/** Sees to what earlier Hosts in this workspace left undone. */
export function recover(host: HostService): void {
  for (const file of pendingFiles(host)) {
    try {
      if (file.endsWith('.note')) host.warn(readFileSync(file, 'utf8'))
      else if (!isOrphan(file)) continue
      else if (file.endsWith('.guard')) makeOwedCheck(host, file)
    } catch (error) {
      // Another Host, starting at the same moment, may have seen to it.
      if (!existsSync(file)) continue
      host.warn(`An earlier run was killed, and what its commands changed could not be checked: ${messageOf(error)}`)
    }
    rmSync(file, { force: true })
  }
}

/** Those of all workspaces, since two may share a repository. */
export function lifetimes(place: Place): Lifetime[] {
  const open = childrenOf(pendingFolder(place))
    .filter(({ name }) => name.endsWith('.guard'))
    .map(({ name }) => lifetimeOf(read(join(pendingFolder(place), name))))
  const lines = existsSync(recordOf(place)) ? readFileSync(recordOf(place), 'utf8').split('\n') : []
  return [...open, ...lines.filter(Boolean).map(line => JSON.parse(line))]
}

function isOrphan(file: string): boolean {
  const [, machine, pid] = basename(file).split('-')
  return machine === machineName() && !trySignal(Number(pid), 0)
}

function makeOwedCheck(host: HostService, file: string): void {
  const entry = read(file)
  const lastBeat = entryAt(file)?.mtimeMs
  const report = (text: string): void => host.warn(`An earlier run was killed while a command ran. ${text}`)
  if (lastBeat) {
    const guard = new Guard({ ...entry.subject, shelf: shelfOf(host), report }, entry.memory)
    guard.check({ blame: true, thorough: true, until: lastBeat + SLACK_MS })
  }
  retire(host, file, entry)
}

function retire(place: Place, file: string, entry: Entry): void {
  appendFileSync(recordOf(place), `${JSON.stringify(lifetimeOf(entry))}\n`)
  rmSync(file, { force: true })
}

function read(file: string): Entry {
  return deserialize(readFileSync(file))
}

function lifetimeOf({ subject, start }: Entry): Lifetime {
  return { start, end: Date.now(), writable: subject.policy.writable }
}

function recordOf({ home }: Place): string {
  return join(home, 'sandbox/lifetimes.jsonl')
}
