import type { Services } from '../../host/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Status } from './api.ts'
import { runStatusCommand } from './users-command.ts'

const STATUS_LINE = 'status line'

/** Keeps one field up to date with what the user's command prints, in the sessions that a person looks at. */
export function keepStatusLine(
  deps: Pick<Services, 'agent' | 'processes'> & { status: Status },
  command: string,
): void {
  const { agent, status } = deps
  const refreshers = new WeakMap<Session, () => void>()
  status.add({ label: STATUS_LINE, hidesLabel: true })

  /** However often it is asked while the command runs, only one more run follows. */
  function refresherOf(session: Session): () => void {
    let latest = Promise.resolve()
    let isQueued = false
    return () => {
      if (isQueued) return
      isQueued = true
      latest = latest.then(async () => {
        isQueued = false
        if (!session.closed)
          status.set({ session, label: STATUS_LINE, ...(await runStatusCommand(deps, { session, command })) })
      })
    }
  }

  agent.hooks.join.tap('status', (session, { answersQuestions }) => {
    if (!answersQuestions) return
    if (!refreshers.has(session)) {
      const refresh = refresherOf(session)
      refreshers.set(session, refresh)
      session.subscribe(({ type }) => ['turn.end', 'settings', 'command'].includes(type) && refresh())
    }
    refreshers.get(session)?.()
  })
}
