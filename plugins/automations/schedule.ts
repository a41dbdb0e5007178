import { Cron } from 'croner'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Schedule } from './api.ts'

/** A clock set back by more than this was wrong, and what it had passed counts for nothing. Cron draws the same line. */
const CORRECTION_MS = 3 * 3600_000

/** The first tick after `now`. Intervals keep the beat of the `previous` tick, however late that was fired. */
export function nextTick(
  schedule: Schedule,
  { now, previous = now }: { now: number; previous?: number },
): number | null {
  if (schedule.kind === 'manual') return null
  if (schedule.kind === 'interval') {
    const period = schedule.seconds * 1000
    return previous + (Math.floor((now - previous) / period) + 1) * period
  }
  const cron = new Cron(schedule.expression, { timezone: schedule.timezone, mode: '5-part' })
  let next = cron.nextRun(new Date(now))
  // In the hour that repeats when daylight saving ends, the next time on the wall may be one that has passed.
  while (next && next.getTime() <= now) next = cron.nextRun(next)
  return next?.getTime() ?? null
}

/** Whether a plan that was made `ms` ahead of the present clock must be made again. */
export function isUpsetBySetback(schedule: Schedule, ms: number): boolean {
  return schedule.kind === 'interval' || ms > CORRECTION_MS
}

/** Throws unless it can fire. A cron schedule gets its time zone for good. */
export function settled(schedule: Schedule, now: number): Schedule {
  if (schedule.kind !== 'cron') return schedule
  const complete = { ...schedule, timezone: knownZone(schedule.timezone) }
  let problem = 'it names a date that never comes'
  try {
    // croner would take text with a colon for a single date.
    if (schedule.expression.includes(':')) problem = 'it holds a colon'
    else if (nextTick(complete, { now }) !== null) return complete
  } catch (error) {
    problem = messageOf(error).replace(/^Cron\w+: |\.$/g, '')
  }
  const hint = 'Give five fields (minute, hour, day, month, weekday), as in "30 9 * * MON-FRI".'
  throw new DscodeError('AUTOMATION_INVALID', {
    message: `Cannot use "${schedule.expression}" as a cron expression: ${problem}.`,
    hint,
    field: 'expression',
  })
}

function knownZone(timeZone: string | undefined): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone ?? 'UTC'
  } catch (cause) {
    const hint = 'Give an IANA name, such as Europe/Berlin or UTC.'
    throw new DscodeError('AUTOMATION_INVALID', {
      message: `There is no time zone "${timeZone}".`,
      hint,
      field: 'timezone',
      cause,
    })
  }
}
