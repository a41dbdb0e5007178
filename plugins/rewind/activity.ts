import { CLOCK_LAG_MS, isCoarse } from '../../lib/file-times.ts'
import { isRecord } from '../../lib/records.ts'
import type { Action } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'

export interface Span {
  from: number
  to: number
}

export interface Pause extends Span {
  /** A background job of this turn may still have been writing. */
  hasJob: boolean
}

/** A shell's `&`, but not `&&`, `2>&1`, `&>` or `|&`. */
const DETACHES = /(?<![&<>|])&(?![&>])/

/** When, in one turn, no call of the agent's was running. */
export class Activity {
  readonly #busy = new Set<Session>()
  readonly #pauses: Pause[]
  #hasJob = false

  constructor(pauses: Pause[] = []) {
    this.#pauses = pauses
  }

  start(session: Session, call?: { arguments: unknown; action?: Action }): void {
    const pause = this.#pauses.at(-1)
    if (pause) pause.to = Math.min(pause.to, Date.now() - CLOCK_LAG_MS)
    this.#busy.add(session)
    if (call && startsJob(call)) this.noteJob()
  }

  noteJob(): void {
    this.#hasJob = true
  }

  rest(session: Session): void {
    if (!this.#busy.delete(session) || this.#busy.size > 0) return
    this.#pauses.push({ from: Date.now() + 1, to: Number.POSITIVE_INFINITY, hasJob: this.#hasJob })
  }

  /** The length of all pauses so far. */
  get pausedMs(): number {
    const now = Date.now()
    return this.#pauses.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, now) - from), 0)
  }

  /** A file system that keeps only seconds cannot tell. */
  pauseAt(time = 0): Pause | undefined {
    return isCoarse(time) ? undefined : this.#pauses.find(({ from, to }) => from < time && time < to)
  }
}

export function startsJob({ arguments: args, action }: { arguments: unknown; action?: Action }): boolean {
  const isJob = isRecord(args) && (args.background === true || args.tty === true)
  return isJob || action?.keys !== undefined || DETACHES.test(action?.command ?? '')
}
