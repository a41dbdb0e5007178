import type { Job } from 'bullmq'
import { TIMED_OUT, within } from '../../../lib/time.ts'
import { readEnvelope } from './format.ts'

/** The run stops a little before its lock runs out, after which a user may start it anew. */
const TRUSTED_SHARE = 0.85

/** Why a run was stopped from outside. It is the reason of the run's signal. */
export class Stop extends Error {
  readonly status: 'cancelled' | 'interrupted'

  constructor(status: Stop['status'], message: string) {
    super(message)
    this.status = status
  }
}

export const cancelled = (): Stop => new Stop('cancelled', 'It was cancelled.')
export const lockLost = (): Stop => new Stop('interrupted', 'The worker lost its lock on the job.')
const outOfTouch = (): Stop => new Stop('interrupted', 'The worker was out of touch with the database for too long.')

/** Stops a run that may no longer be this worker's. BullMQ renews the lock, but lets a run go on without it. */
export class Lease {
  readonly #controller = new AbortController()
  readonly signal = this.#controller.signal
  readonly #job: Job
  readonly #lockMs: number
  readonly #reread: () => Promise<Job | undefined>
  readonly #watchdog: NodeJS.Timeout

  constructor(job: Job, lockMs: number, reread: () => Promise<Job | undefined>) {
    this.#job = job
    this.#lockMs = lockMs
    this.#reread = reread
    this.#watchdog = setTimeout(() => this.stop(outOfTouch()), lockMs * TRUSTED_SHARE)
  }

  stop(reason: Stop): void {
    this.#controller.abort(reason)
  }

  renewed(): void {
    this.#watchdog.refresh()
    this.#noticeCancel().catch(() => {})
  }

  /** Asks the database, and renews the lock. An answer that was slow, as across a pause, proves nothing. */
  async isHeld(): Promise<boolean> {
    const [askedAt, allowedMs] = [Date.now(), this.#lockMs / 2]
    const extended = await within(allowedMs, this.#job.extendLock(this.#job.token ?? '', this.#lockMs))
    if (extended === TIMED_OUT || Date.now() - askedAt > allowedMs) throw new Error('the database was too slow')
    return extended === 1
  }

  /** Throws unless the job is this worker's, and is not cancelled. */
  async check(): Promise<void> {
    await this.#noticeCancel()
    if (!(await this.isHeld())) this.stop(lockLost())
    this.signal.throwIfAborted()
  }

  end(): void {
    clearTimeout(this.#watchdog)
  }

  async #noticeCancel(): Promise<void> {
    if (readEnvelope((await this.#reread())?.data).value?.isCancelled) this.stop(cancelled())
  }
}
