import { matchesKey } from '../terminal/kit.ts'

interface Dependencies {
  /** Gives the composer the prompts of earlier runs. It reports its own failure. */
  load(): Promise<void>
  deliver(key: string): void
}

/** Earlier prompts load late, to keep the start quick. An Up that comes first waits for them, as do the keys behind it. */
export class Recall {
  readonly #deps: Dependencies
  readonly #held: string[] = []
  #state: 'unloaded' | 'loading' | 'loaded' = 'unloaded'

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  push(key: string): void {
    const mustWait = this.#state !== 'loaded' && (this.#held.length > 0 || matchesKey(key, 'up'))
    if (mustWait) {
      this.#held.push(key)
      void this.load()
    } else this.#deps.deliver(key)
  }

  async load(): Promise<void> {
    if (this.#state !== 'unloaded') return
    this.#state = 'loading'
    await this.#deps.load()
    this.#state = 'loaded'
    for (const key of this.#held.splice(0)) this.#deps.deliver(key)
  }
}
