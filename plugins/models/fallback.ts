import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Ask, ModelChoice, Models, Reply } from './api.ts'
import type { Connections } from './connections.ts'
import { asRecord } from './json.ts'
import { ACTOR } from './notices.ts'
import { estimateRequest } from './usage.ts'

/** Trying a model that is down costs every step all its retries, and changing back and forth loses the cache. */
const REST_MS = 10 * 60_000
/** Faults of a fallback's own set-up, which say nothing against the request. */
const UNUSABLE = /^(MODEL_(KEY|UNKNOWN|CONNECTION_UNKNOWN|ADAPTER_UNKNOWN|BASE_URL|MISSING)|PRICE_UNKNOWN)$/
/** The estimate is on the high side. */
const SURELY_OVER = 1.15

const nameOf = ({ connection, model }: ModelChoice): string => `${connection}/${model}`

/** Hands a request to the next model when one cannot be had. */
export class Fallback {
  readonly #connections: Connections
  readonly #models: Pick<Models, 'learn' | 'info'>
  readonly #downUntil = new Map<string, number>()
  /** For each session, the model that answers in place of each that it asked for. */
  readonly #standIns = new WeakMap<Session, Map<string, string>>()

  constructor(connections: Connections, models: Pick<Models, 'learn' | 'info'>) {
    this.#models = models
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
        const reply = await askOne(name === wanted ? ask : await this.#redirected(ask, name))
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

  /** The conversation was sized for another window, and a local server would cut it in silence. */
  async #redirected(ask: Ask, name: string): Promise<Ask> {
    const { effort: _, ...request } = ask.request
    const choice = this.#connections.choose({ model: name }, ask.request)
    await unlessAborted(ask.signal, this.#models.learn({ choice, session: ask.session }))
    const { contextWindow = Infinity } = this.#models.info(choice)
    if (estimateRequest(request) <= contextWindow * SURELY_OVER) return { ...ask, request: { ...request, ...choice } }
    throw new DscodeError('MODEL_OVERFLOW', { message: `The conversation is too long for ${name}.` })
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
