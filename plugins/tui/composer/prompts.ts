import { describeMessage } from '../../../client/transcript.ts'
import type { SessionLog } from '../../sessions/api.ts'

/** What the user last wrote in a session, newest first. It is read from the log, so deleting a session forgets it. */
export function recentPrompts(log: Pick<SessionLog, 'last'>, limit: number): string[] {
  const prompts: string[] = []
  let event = log.last({ type: 'user' })
  for (let count = 0; event && count < limit; count++) {
    if (event.actor.startsWith('user')) prompts.push(describeMessage(event.data.content).text)
    event = log.last({ type: 'user', before: event.seq })
  }
  return prompts
}
