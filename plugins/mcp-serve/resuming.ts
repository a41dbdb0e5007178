import { usageError } from '../../lib/errors.ts'
import type { OpenOptions } from '../agent/api.ts'
import type { Actor, SessionEvent } from '../sessions/api.ts'
import type { Running } from './dependencies.ts'

/** A task is written by a model, so it must never pass for the user's words. */
export const CALLER: Actor = 'model:mcp'

const START_ANEW = 'Leave out sessionId to start a new one.'
/** The log has these in the user's name even when the server's own client caused them. */
const OF_ANY_CLIENT = /^(approval\.|question\.|inbox\.withdrawn$)/

/** How to open a stored session so that it has this server's rights, and none of its own. Throws if it cannot. */
export function resumed({ host, service }: Running, sessionId: string, flags: OpenOptions): OpenOptions {
  const sessions = service('sessions')
  const [listed] = sessions.list({ ids: [sessionId], workspace: host.workspace, topLevel: true })
  if (!listed || sessions.log(sessionId).last({ type: 'session' })?.actor !== CALLER) {
    throw usageError('This tool began no session with that id in this folder.', START_ANEW)
  }
  // The user may have given it grants, a goal, or things to read that the caller has no right to.
  for (const event of sessions.log(sessionId).events()) {
    if (isUsersDoing(event)) throw usageError('The user has taken over that session.', START_ANEW)
  }
  // An earlier server may have had wider flags.
  const cleared = Object.fromEntries(Object.keys(sessions.find(sessionId).settings).map(key => [key, null]))
  const given = Object.entries(flags.settings ?? {}).filter(([, value]) => value !== undefined)
  return { ...flags, sessionId, settings: { ...cleared, ...Object.fromEntries(given) } }
}

function isUsersDoing({ actor, type }: SessionEvent): boolean {
  return /^(user|automation)\b/.test(actor) && !OF_ANY_CLIENT.test(type)
}
