import type { Ask, Models } from '../models/api.ts'

/** Totals since the bridge started. They need no token, so they hold nothing but numbers. */
export class Metrics {
  readonly counts = { requests: 0, failures: 0, cacheHitTokens: 0, cacheMissTokens: 0, outputTokens: 0 }
  readonly #own = new WeakSet<Ask>()

  constructor(models: Models) {
    models.hooks.usage.tap('bridge', ({ inputTokens, cachedTokens, outputTokens }, ask) => {
      if (!this.#own.has(ask)) return
      this.counts.cacheHitTokens += cachedTokens
      this.counts.cacheMissTokens += inputTokens - cachedTokens
      this.counts.outputTokens += outputTokens
    })
  }

  count(ask: Ask): void {
    this.#own.add(ask)
    this.counts.requests++
  }
}
