import { cutOffCommands } from '../../client/conversation.ts'
import type { Session } from '../sessions/api.ts'
import type {} from './api.ts'

const actor = 'plugin:controls'

function runningIn(session: Session): string[] {
  return session.last({ type: 'run.commands' })?.data.running ?? []
}

function record(session: Session, running: string[]): void {
  if (!session.closed) session.append({ type: 'run.commands', actor, data: { running } })
}

/** The log has a command before it starts, so one that its Host dies in leaves a trace. */
export async function recorded<T>(session: Session, command: string, work: () => Promise<T>): Promise<T> {
  record(session, [...runningIn(session), command])
  try {
    return await work()
  } finally {
    const running = session.closed ? [] : runningIn(session)
    record(
      session,
      running.filter((_, index) => index !== running.indexOf(command)),
    )
  }
}

export function reportCutOff(session: Session): void {
  session.notify({ text: cutOffCommands(runningIn(session)), actor })
  record(session, [])
}
