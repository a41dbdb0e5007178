import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import type { HostService } from '../../../host/api.ts'
import { entryAt } from '../../../lib/entries.ts'
import { messageOf } from '../../../lib/errors.ts'
import { trySignal } from '../../../lib/process-tree.ts'
import { isInside } from '../../../lib/real-path.ts'
import type { PathPolicy } from '../../permissions/api.ts'
import { keyOf, machineName, type Place, pendingFiles, pendingFolder } from '../folders.ts'
import { checkOf, Survey } from '../survey.ts'
import { IntegrityChecker } from './checker.ts'
import type { Copy } from './copies.ts'

/** All that the next start needs to make a check. */
export interface Entry {
  subjects: { policy: PathPolicy; mounted: boolean }[]
  baseline: ReadonlyMap<string, Copy>
  /** The paths that every running command saw under a mount. */
  covered: string[]
}

/** As version 0.1.0 stored it. */
interface FirstEntry {
  subject: Entry['subjects'][number]
  memory: { baseline: Entry['baseline']; unmounted: Set<string>; loose: Set<string> }
}

const BEAT_MS = 1000
/** How long after the last beat a command may still have run. */
const SLACK_MS = 3 * BEAT_MS

/**
 * Keeps the integrity checker's baseline on disk, so that the next start can make the check that a killed Host owed. The file's
 * time is when a command last ran, or zero while all has been checked.
 */
export class Journal {
  readonly #file: string
  #saved: { baseline: Entry['baseline']; rest: string } | undefined
  #beat: NodeJS.Timeout | undefined

  constructor(place: Place) {
    this.#file = join(pendingFolder(place), `${keyOf(place)}-${machineName()}-${process.pid}-${randomUUID()}.guard`)
  }

  /** Undefined when no command can write. */
  update(entry: Entry | undefined): void {
    if (!entry && !this.#beat) return
    if (entry) this.#save(entry)
    clearInterval(this.#beat)
    this.#beat = entry && setInterval(() => this.#stamp(), BEAT_MS).unref()
    this.#stamp()
  }

  close(): void {
    clearInterval(this.#beat)
    rmSync(this.#file, { force: true })
  }

  #save(entry: Entry): void {
    const rest = JSON.stringify([
      entry.covered,
      entry.subjects.map(({ policy }) => [policy.writable, policy.protected]),
    ])
    if (this.#saved?.baseline === entry.baseline && this.#saved.rest === rest) return
    mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 })
    writeFileSync(`${this.#file}.new`, serialize(entry), { mode: 0o600 })
    renameSync(`${this.#file}.new`, this.#file)
    this.#saved = { baseline: entry.baseline, rest }
  }

  #stamp(): void {
    const time = this.#beat ? new Date() : 0
    try {
      utimesSync(this.#file, time, time)
    } catch {
      // Someone removed it, so the next update writes it anew.
      this.#saved = undefined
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

function isOrphan(file: string): boolean {
  const [, machine, pid] = basename(file).split('-')
  return machine === machineName() && !trySignal(Number(pid), 0)
}

function makeOwedCheck(host: HostService, file: string): void {
  const lastBeat = entryAt(file)?.mtimeMs
  if (!lastBeat) return
  const { subjects, baseline, covered } = upgraded(deserialize(readFileSync(file)))
  const surveys = subjects.map(subject => new Survey({ ...subject, cwd: host.workspace }))
  for (const survey of surveys) survey.search()
  const changedAt = (path: string): number => (entryAt(path) ?? entryAt(dirname(path)))?.ctimeMs ?? 0
  new IntegrityChecker(host.home, baseline).check({
    ...checkOf(surveys),
    isSuspect: path => changedAt(path) <= lastBeat + SLACK_MS && !covered.some(mount => isInside(mount, path)),
    report: text => host.warn(`An earlier run was killed while a command ran. ${text}`),
  })
}

function upgraded(stored: Entry | FirstEntry): Entry {
  if ('subjects' in stored) return stored
  const { subject, memory } = stored
  const mounted = subject.mounted ? [...memory.baseline.keys()] : []
  const covered = mounted.filter(path => !memory.unmounted.has(path) && !memory.loose.has(path))
  return { subjects: [subject], baseline: memory.baseline, covered }
}
