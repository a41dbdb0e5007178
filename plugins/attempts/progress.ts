import { oneLine } from '../../lib/terminal-text.ts'
import { counted, firstFew } from '../../lib/words.ts'
import type { Session } from '../sessions/api.ts'
import type { Attempt } from './api.ts'
import { ACTOR } from './dependencies.ts'

const CALLS_BETWEEN_LINES = 10
const ENDINGS = {
  working: 'is working',
  passed: 'passed',
  failed: 'failed',
  error: 'had an error',
  stopped: 'was stopped',
}

export function say(session: Session, text: string): void {
  if (!session.closed) session.notify({ text, actor: ACTOR })
}

/** Tells the parent of an attempt's milestones, a whole line each. The rest is in its own log. */
export function reportProgress({
  parent,
  session,
  number,
}: {
  parent: Session
  session: Session
  number: number
}): void {
  const tell = (text: string): void => say(parent, `Attempt ${number}: ${oneLine(text, 200)}`)
  let calls = 0
  session.subscribe(({ type, data, ...event }) => {
    if (type === 'tool.call' && calls++ % CALLS_BETWEEN_LINES === 0) {
      tell(`call ${calls}, ${data.name} ${data.action?.summary ?? ''}`)
    } else if (type === 'tool.result' && data.denied) tell(`denied ${data.name}: ${data.denied}`)
    else if (type === 'notice' && 'actor' in event && event.actor !== 'plugin:goals') tell(data.text)
    else if (type === 'goal.evidence' && !data.passed) {
      tell(`the tests failed (${data.timedOut ? 'out of time' : `exit code ${data.exitCode}`}).`)
    }
  })
}

export function describeEnd({ number, status, reason, changedFiles, changedLines, changedTests }: Attempt): string {
  const size = `${counted(changedLines, 'line')} in ${counted(changedFiles.length, 'file')}`
  const tests = changedTests.length > 0 ? `, tests among them: ${firstFew(changedTests)}` : ''
  const changes = changedFiles.length > 0 ? `${size}${tests}` : 'no changes'
  return `Attempt ${number} ${ENDINGS[status]} (${changes}). ${reason ?? ''}`.trim()
}
