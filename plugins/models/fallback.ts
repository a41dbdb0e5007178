import { codeOf, messageOf } from '../../lib/errors.ts'
import type { Session } from '../sessions/api.ts'
import type { Ask, ModelChoice, Reply } from './api.ts'
import type { Connections } from './connections.ts'
import { asRecord } from './json.ts'
import { ACTOR } from './notices.ts'

/** Trying a model that is down costs every step all its retries, and changing back and forth loses the cache. */
const REST_MS = 10 * 60_000
/** Faults of a fallback's own set-up, which say nothing against the request. */
const UNUSABLE = /^(MODEL_(KEY|UNKNOWN|CONNECTION_UNKNOWN|ADAPTER_UNKNOWN|BASE_URL|MISSING)|PRICE_UNKNOWN)$/

const nameOf = ({ connection, model }: ModelChoice): string => `${connection}/${model}`

/** Hands a request to the next model when one cannot be had. */
export class Fallback {
  readonly #connections: Connections
  readonly #downUntil = new Map<string, number>()
  /** For each session, the model that answers in place of each that it asked for. */
  readonly #standIns = new WeakMap<Session, Map<string, string>>()

  constructor(connections: Connections) {
    this.#connections = connections
  }

  /** With no session there is nobody to tell, so the model that was asked for is the only one. */
  async ask(ask: Ask, askOne: (ask: Ask) => Promise<Reply>): Promise<Reply> {
    const { session, request } = ask
    const wanted = nameOf(request)
    const names = session ? [...new Set([wanted, ...this.#listOf(session)])] : []
    if (!session || names.length < 2) return askOne(ask)

    const isResting = (name: string): boolean => (this.#downUntil.get(name) ?? 0) > Date.now()
    let [outage, last]: unknown[] = []
    for (const name of [...names.filter(name => !isResting(name)), ...names.filter(isResting)]) {
      this.#announce(session, { wanted, name, cause: last })
      try {
        const reply = await askOne(name === wanted ? ask : this.#redirected(ask, name))
        this.#downUntil.delete(name)
        return reply
      } catch (error) {
        ask.signal.throwIfAborted()
        const isDown = asRecord(error).retryable === true || codeOf(error) === 'MODEL_QUOTA'
        if (!isDown && (name === wanted || !UNUSABLE.test(codeOf(error) ?? ''))) throw error
        this.#downUntil.set(name, Date.now() + REST_MS)
        outage ??= error
        last = error
      }
    }
    if (last !== outage) session.notify({ text: messageOf(last), actor: ACTOR })
    throw outage
  }

  #listOf({ settings, parent }: Session): string[] {
    return settings.fallback ?? (parent ? this.#listOf(parent) : this.#connections.config.fallback)
  }

  #redirected(ask: Ask, name: string): Ask {
    const { effort: _, ...request } = ask.request
    return { ...ask, request: { ...request, ...this.#connections.choose({ model: name }, ask.request) } }
  }

  #announce(session: Session, { wanted, name, cause }: { wanted: string; name: string; cause: unknown }): void {
    const standIns = this.#standIns.get(session) ?? new Map<string, string>()
    if (!cause && (standIns.get(wanted) ?? wanted) === name) return
    this.#standIns.set(session, standIns.set(wanted, name))
    const why = cause ? messageOf(cause) : name !== wanted && `${wanted} has been failing.`
    const what = name === wanted ? `Trying ${wanted} again.` : `Falling back to ${name}.`
    session.notify({ text: why ? `${why} ${what}` : what, actor: ACTOR })
  }
}
