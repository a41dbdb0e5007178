import { roundDollars } from '../../lib/dollars.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { ModelChoice, Models, Usage } from '../models/api.ts'
import type { Session, SessionSettings, Sessions } from '../sessions/api.ts'
import type { Gauge } from './api.ts'
import type { Ledger } from './ledger.ts'

export interface Defaults {
  maxSteps: number
  maxCost?: number
  tokenBudget?: number
  dailyCost?: number
}

interface BudgetDependencies {
  ledger: Ledger
  sessions: Sessions
  models: Models
  defaults: Defaults
}

const tokensIn = ({ inputTokens, outputTokens }: Usage): number => inputTokens + outputTokens

/** Judges sessions against their caps. A child is bound by its own, and by those of each ancestor. */
export class Budget {
  readonly #deps: BudgetDependencies

  constructor(deps: BudgetDependencies) {
    this.#deps = deps
  }

  maxSteps({ settings, parent }: Session): number {
    if (!parent) return settings.maxSteps ?? this.#deps.defaults.maxSteps
    return Math.min(settings.maxSteps ?? Infinity, this.maxSteps(parent))
  }

  /** The limit that forbids another request, as a sentence for the user. */
  reached(session: Session | undefined): string | undefined {
    const { ledger, defaults } = this.#deps
    for (const { id, maxCost, tokenBudget } of session ? this.#caps(session) : []) {
      if (maxCost === undefined && tokenBudget === undefined) continue
      const { usage, knownCost } = ledger.of(id)
      const tokens = tokensIn(usage)
      const whose = id === session?.id ? 'This session' : 'The parent session'
      if (maxCost !== undefined && knownCost >= maxCost) {
        return `${whose} has reached its cost limit of ${roundDollars(maxCost)}, with ${roundDollars(knownCost)} spent. To go on, raise it with --max-cost or /limits.`
      }
      if (tokenBudget !== undefined && tokens >= tokenBudget) {
        return `${whose} has reached its token budget of ${tokenBudget}, with ${tokens} used. To go on, raise it with --token-budget or /limits.`
      }
    }
    if (defaults.dailyCost === undefined || ledger.today() < defaults.dailyCost) return undefined
    return `The daily cost limit of ${roundDollars(defaults.dailyCost)} is reached, with ${roundDollars(ledger.today())} spent today. Wait for tomorrow, or raise limits.dailyCost in your config.`
  }

  gauges(session: Session): Gauge[] {
    const { ledger, defaults } = this.#deps
    const gauges: Gauge[] = []
    for (const { id, maxCost, tokenBudget } of this.#caps(session)) {
      if (maxCost !== undefined) gauges.push({ kind: 'cost', used: ledger.of(id).knownCost, limit: maxCost })
      if (tokenBudget !== undefined)
        gauges.push({ kind: 'tokens', used: tokensIn(ledger.of(id).usage), limit: tokenBudget })
    }
    if (defaults.dailyCost !== undefined) gauges.push({ kind: 'cost', used: ledger.today(), limit: defaults.dailyCost })
    return gauges
  }

  /** Throws if a cost cap applies, by `maxCost` or through `session`, and the model has no price to count it by. */
  requirePrice(choice: ModelChoice, { maxCost, session }: { maxCost?: number; session?: Session }): void {
    const { models, defaults } = this.#deps
    const inherited = session ? this.#caps(session).map(caps => caps.maxCost) : []
    if ([maxCost, defaults.dailyCost, ...inherited].every(cap => cap === undefined)) return
    const { price, reportsCost } = models.info(choice)
    if (price || reportsCost) return
    const { connection, model } = choice
    throw new DscodeError('PRICE_UNKNOWN', {
      message: `A cost limit cannot be kept, since ${connection}/${model} has no known price.`,
      hint: `Give it one under models.connections.${connection}.models in your config, or use --token-budget in place of the cost limit.`,
    })
  }

  #caps(session: Session): (Pick<SessionSettings, 'maxCost' | 'tokenBudget'> & { id: string })[] {
    const { ledger, sessions, defaults } = this.#deps
    const lineage = ledger.lineage(session.id)
    let open: Session | undefined = session
    return lineage.map(id => {
      // A child's spending is part of the top session's, so the defaults need bind only that one.
      const fallback = id === lineage.at(-1) ? defaults : undefined
      // An open session may have overrides that are not stored.
      const { maxCost = fallback?.maxCost, tokenBudget = fallback?.tokenBudget } = (open ?? sessions.find(id)).settings
      open = open?.parent
      return { id, maxCost, tokenBudget }
    })
  }
}
