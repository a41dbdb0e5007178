import { setTimeout as sleep } from 'node:timers/promises'
import { DscodeError } from '../../lib/errors.ts'
import type { Ask } from './api.ts'
import type { Config } from './config.ts'
import type { Failure } from './failures.ts'
import { ACTOR } from './notices.ts'

const MAX_BACKOFF_SECONDS = 10

/** Announces the next attempt and waits for it, or throws if there is to be none. */
export async function awaitRetry(failure: Failure, failures: number, ask: Ask, config: Config): Promise<void> {
  const { error, retryable, retryAfterMs = 0 } = failure
  if (!retryable) throw error
  if (retryAfterMs > config.maxRetryWaitSeconds * 1000) {
    const hint = `It asks for a wait of ${duration(retryAfterMs)}, over models.maxRetryWaitSeconds: try again then.`
    throw Object.assign(new DscodeError('MODEL_RATE_LIMIT', { message: error.message, hint }), { retryable })
  }
  if (failures > config.retries) {
    const hint = failures > 1 ? `Gave up after ${failures} attempts.` : undefined
    throw Object.assign(new DscodeError(error.code, { message: error.message, hint }), { retryable })
  }
  const waitMs = Math.max(retryAfterMs, backoffMs(failures, config))
  const text = `${error.message} Retrying in ${duration(waitMs)} (${failures} of ${config.retries}).`
  ask.session?.notify({ text, actor: ACTOR })
  await sleep(waitMs, undefined, { signal: ask.signal }).catch(() => ask.signal.throwIfAborted())
}

function backoffMs(failures: number, { retryDelaySeconds, maxRetryWaitSeconds }: Config): number {
  const ceiling = Math.min(Math.max(MAX_BACKOFF_SECONDS, retryDelaySeconds), maxRetryWaitSeconds)
  // Jitter keeps sessions that failed together from returning together.
  return Math.min(retryDelaySeconds * 2 ** (failures - 1), ceiling) * (1000 - Math.random() * 200)
}

function duration(ms: number): string {
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} minutes` : `${Math.round(ms / 3_600_000)} hours`
}
