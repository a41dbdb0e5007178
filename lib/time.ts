export const TIMED_OUT = Symbol('timed out')

/** Node fires a longer timer at once, so settings in seconds stop here (about 24 days). */
export const MAX_TIMER_SECONDS = 2_147_483

export const DAY_MS = 86_400_000

/** By the local clock, as in `2026-01-31 14:05`. */
export function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000)
  return shifted.toISOString().slice(0, 16).replace('T', ' ')
}

/** Waits for `work`, but no longer than `ms`. The work itself is not cancelled. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | typeof TIMED_OUT> {
  let timer: NodeJS.Timeout | undefined
  const deadline = new Promise<typeof TIMED_OUT>(resolve => {
    timer = setTimeout(resolve, ms, TIMED_OUT)
  })
  try {
    return await Promise.race([work, deadline])
  } finally {
    clearTimeout(timer)
  }
}

/** Waits for `work`. Once `signal` aborts, the work has `graceMs` to wind up, and then this throws the abort reason. */
export async function unlessAborted<T>(signal: AbortSignal, work: Promise<T>, graceMs = 0): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  let giveUp = (): void => {}
  const abandoned = new Promise<never>((_, reject) => {
    giveUp = () => {
      timer = setTimeout(reject, graceMs, signal.reason)
    }
  })
  if (signal.aborted) giveUp()
  else signal.addEventListener('abort', giveUp, { once: true })
  try {
    return await Promise.race([work, abandoned])
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', giveUp)
  }
}
