import { BOOKKEEPING } from '../../client/updates.ts'
import type { AdminContext, Flags } from '../../kit/command-api.ts'
import { codeOf } from '../../lib/errors.ts'
import type { Ending } from '../agent/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type { RemoteSession } from './api.ts'
import { jsonView, textView, type View } from './watch-views.ts'

const RECENT_EVENTS = 30

export async function watch(context: AdminContext<Flags, 'hosts' | 'sessions'>): Promise<void> {
  const { hosts, sessions } = context.services
  const { id: sessionId } = sessions.find(context.positional('id'))
  const view = (context.args.json ? jsonView : textView)(context.host.stdout)
  const session = await hosts.join({ sessionId })
  const snapshot = await session?.snapshot()
  const before = snapshot && snapshot.position + 1
  for (const event of sessions.log(sessionId).tail({ before, limit: RECENT_EVENTS, except: BOOKKEEPING })) {
    view.event(event)
  }
  if (session && snapshot?.working) {
    view.snapshot(snapshot)
    await followToEnd(session, snapshot.position, view)
  }
  await session?.close()
}

/** Throws if the Host dies in the middle of a turn. */
async function followToEnd(session: RemoteSession, after: number, view: View): Promise<void> {
  let ending: Ending | undefined
  const finished = new Promise<undefined>((resolve, reject) => {
    const onEvent = (event: SessionEvent | LiveEvent): void => {
      if (!BOOKKEEPING.some(type => type === event.type)) view.event(event)
      if (event.type === 'turn.start') ending = undefined
      else if (event.type === 'turn.end') ending = event.data
      else if (event.type === 'status' && !event.data.working) resolve(undefined)
    }
    session.follow({ after, onEvent }).catch(error => codeOf(error) === 'HOST_GONE' || reject(error))
  })
  const error = await Promise.race([finished, session.disconnected])
  if (error && !ending) throw error
}
