import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { EventType } from '../sessions/api.ts'

/** Where the journals are. Each is a folder whose name starts with the id of the Host that works on it. */
export interface JournalPlace {
  home: string
  folder: string
  hostId: string
}

/** `draft` and `kept` lie beside the file, so that a step and its undoing are renames, which need no free space. */
export type Step =
  | { type: 'remove'; path: string; kept: string }
  | { type: 'folder'; path: string }
  | { type: 'create'; path: string; draft: string; replaces?: string | undefined; stamp?: string | undefined }
  /** For a file that no other can take the place of. Its old bytes are in the journal's folder, under `copy`. */
  | { type: 'overwrite'; path: string; copy: string; oldMode: number; newHash?: string }

export interface Entry {
  what: string
  steps: Step[]
  tidyBelow?: string | undefined
  /** The event that, once it is in this log, means that the changes stand. */
  proof?: { sessionId: string; type: EventType; seq: number } | undefined
}

/** `drafting`: no file of the user's has been touched. `done`: only what was replaced is left to delete. */
export type State = 'drafting' | 'changing' | 'done'
const LATEST_FIRST: State[] = ['done', 'changing', 'drafting']

export const randomName = (): string => randomBytes(6).toString('hex')

/** What a Host needs to finish a transaction or take it back, from any point. */
export class Journal {
  readonly folder: string

  constructor({ folder, hostId }: JournalPlace) {
    this.folder = join(folder, `${hostId}_${randomName()}`)
  }

  static hostOf(name: string): string {
    return name.split('_')[0] ?? ''
  }

  write(state: State, entry: Entry): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    const draft = join(this.folder, 'next')
    writeFileSync(draft, JSON.stringify(entry), { flush: state === 'changing' })
    renameSync(draft, this.#file(state))
  }

  markDone(): void {
    renameSync(this.#file('changing'), this.#file('done'))
  }

  /** Undefined if the Host died before it had written any. */
  read(): (Entry & { state: State }) | undefined {
    const state = LATEST_FIRST.find(name => existsSync(this.#file(name)))
    return state && { ...(JSON.parse(readFileSync(this.#file(state), 'utf8')) as Entry), state }
  }

  /** The earlier states go first, or a Host that died here would seem to have got no further than those. */
  remove(): void {
    for (const state of LATEST_FIRST.toReversed()) rmSync(this.#file(state), { force: true })
    rmSync(this.folder, { recursive: true, force: true })
  }

  #file(state: State): string {
    return join(this.folder, `${state}.json`)
  }
}
