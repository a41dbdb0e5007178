import { lstatSync } from 'node:fs'
import { isRecord } from '../../lib/records.ts'
import type { Session } from '../sessions/api.ts'
import type { Call } from '../tools/api.ts'

/** A file's time comes from a clock that lags by up to a tick. */
const TICK_MS = 15
/** A shell's `&`, but not `&&`, `2>&1`, `&>` or `|&`. */
const DETACHES = /(?<![&<>|])&(?![&>])/

/** When, in one turn, nothing of the agent's was running. A file that was last changed then was changed by the user. */
export class Activity {
  readonly #busy = new Set<Session>()
  readonly #pauses: { from: number; to: number }[] = []
  #hasBackgroundJob = false

  start(session: Session, call?: Call): void {
    const pause = this.#pauses.at(-1)
    if (pause) pause.to = Math.min(pause.to, Date.now() - TICK_MS)
    this.#busy.add(session)
    if (call && outlasts(call)) this.#hasBackgroundJob = true
  }

  rest(session: Session): void {
    if (!this.#busy.delete(session) || this.#busy.size > 0 || this.#hasBackgroundJob) return
    this.#pauses.push({ from: Date.now() + 1, to: Number.POSITIVE_INFINITY })
  }

  changedInPause(file: string): boolean {
    const time = changeTime(file)
    // A file system that keeps only seconds cannot tell.
    return time % 1000 !== 0 && this.#pauses.some(({ from, to }) => from < time && time < to)
  }
}

function outlasts({ arguments: args, action }: Call): boolean {
  return (isRecord(args) && args.background === true) || DETACHES.test(action.command ?? '')
}

function changeTime(file: string): number {
  try {
    return lstatSync(file).ctimeMs
  } catch {
    return 0
  }
}
