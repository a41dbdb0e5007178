import type { Exit } from '../../host/api.ts'
import { NO_USAGE } from '../../kit/usage.ts'
import { messageOf } from '../../lib/errors.ts'
import { visibleText } from '../../lib/terminal-text.ts'
import type { Ending } from '../agent/api.ts'
import type { ExecRecord, Reason, ResultRecord } from './api.ts'

export const EXIT_CODES: Record<Reason, number> = {
  completed: 0,
  error: 1,
  'max-tokens': 2,
  blocked: 3,
  timeout: 124,
  aborted: 130,
}

export function exitOf({ reason, message }: Ending): Exit {
  return { code: EXIT_CODES[reason === 'interrupted' ? 'error' : reason], error: message }
}

/** The result of a run that has done nothing. Its reason follows from the exit code, so the two always agree. */
export function emptyResult({ code, error }: Exit): ResultRecord {
  const known = (Object.keys(EXIT_CODES) as Reason[]).find(reason => EXIT_CODES[reason] === code)
  return {
    type: 'result',
    sessionId: null,
    reason: known ?? (code > 128 ? 'aborted' : 'error'),
    text: '',
    usage: { ...NO_USAGE, cacheHitShare: 0 },
    changedFiles: [],
    denied: [],
    unreviewed: [],
    error: error === undefined ? undefined : messageOf(error),
  }
}

/** JSON leaves some control characters bare. Escaped, they parse the same, and no terminal obeys them. */
export function jsonLine(record: ExecRecord): string {
  return `${visibleText(JSON.stringify(record))}\n`
}
