import type { Session } from '../sessions/api.ts'
import type { ModelChoice } from './api.ts'
import { adviceOnWindow, LOCAL_SERVERS } from './local-servers.ts'
import { noticeOnce } from './notices.ts'
import type { Router } from './router.ts'

/** A local server may be restarted with another window, so its word holds only this long. */
const LOCAL_LIFE_MS = 60_000
/** A server that loads a model on demand can answer only after the first request. */
const MAX_UNANSWERED = 3
/** The catalog lacks some of their models, and their own lists give windows. */
const LIST_WINDOWS = ['anthropic', 'openrouter', 'requesty', 'kimi', 'mistral', 'groq']

interface Dependencies {
  router: Router
  /** Fetches a connection's list of models, unless it is fresh. */
  list(id: string): Promise<unknown>
}

/** Makes `models.learn`. */
export function windowLearner({
  router,
  list,
}: Dependencies): (options: { choice: ModelChoice; session?: Session }) => Promise<void> {
  const asked = new Map<string, { at: number; unanswered: number }>()

  async function learn(choice: ModelChoice, session: Session | undefined): Promise<void> {
    const { connection: id, model } = choice
    const [key, provider = ''] = [`${id}/${model}`, router.providerOf(id)]
    const server = LOCAL_SERVERS[provider]
    const { at = 0, unanswered = 0 } = asked.get(key) ?? {}
    if (!server) {
      if (at || !LIST_WINDOWS.includes(provider) || !router.isAtHome(id) || router.isWindowKnown(choice)) return
      asked.set(key, { at: Date.now(), unanswered })
      return void (await list(id))
    }
    if (Date.now() - at < LOCAL_LIFE_MS && (unanswered === 0 || unanswered >= MAX_UNANSWERED)) return
    const window = await (await import('./ask-window.ts')).askForWindow(server, await router.open(id), model)
    asked.set(key, { at: Date.now(), unanswered: window ? 0 : unanswered + 1 })
    if (!window) return
    router.noteWindow(choice, { stated: window })
    const advice = adviceOnWindow(server, model, window)
    if (advice) noticeOnce(session, advice)
  }

  // Whatever is wrong with the connection, the request that follows will say so.
  return ({ choice, session }) => learn(choice, session).catch(() => {})
}
