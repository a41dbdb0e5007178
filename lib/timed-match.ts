// A regular expression can backtrack for years, and meanwhile no timer or signal is heard. Only V8 can interrupt one.
import { type Context, createContext, Script } from 'node:vm'
import { DscodeError } from './errors.ts'
import { oneLine } from './terminal-text.ts'

const LIMIT_MS = 1000
/** What a match still gets once others have used the limit up, so that a sound pattern is not blamed for them. */
const GRACE_MS = 50
/** After this nothing more is matched until the event loop has turned. */
const MAX_STRETCH_MS = 2000

let runner: { script: Script; context: Context } | undefined
/** Since the event loop last turned, so that many slow matches in a row count as one. */
let spentMs = 0

/**
 * Runs `match`, which may be cut off anywhere and so must change nothing. Throws if it takes too long.
 * Each call starts a thread, which costs about 0.1 ms.
 */
export function timedMatch<Result>(match: () => Result, subject: () => string): Result {
  runner ??= { script: new Script('run()'), context: createContext() }
  if (spentMs === 0) setImmediate(startOver)
  const timeout = Math.max(Math.ceil(LIMIT_MS - spentMs), GRACE_MS)
  runner.context.run = (): Result => {
    const start = performance.now()
    const result = match()
    spentMs += performance.now() - start
    return result
  }
  try {
    if (spentMs < MAX_STRETCH_MS) return runner.script.runInContext(runner.context, { timeout })
  } catch (error) {
    // The error belongs to the other context, where `instanceof` cannot follow.
    if ((error as { code?: string }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    spentMs += timeout
  }
  const message = `${oneLine(subject(), 200)} took over ${LIMIT_MS / 1000} s to match.`
  throw new DscodeError('MATCH_TOO_SLOW', { message, hint: 'Simplify it, so that no text can match in many ways.' })
}

function startOver(): void {
  spentMs = 0
}
