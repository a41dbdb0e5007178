const MAX_IN_A_ROW = 3

/** Counts how many of the model's calls in one turn were denied in a row. */
export class Denials {
  #inARow = 0
  #isCutOff = false
  /** The calls that are neither allowed nor refused yet, in order. */
  readonly #undecided = new Map<string, { settled: Promise<void>; settle(): void }>()

  called({ id, parent = '' }: { id: string; parent?: string }): void {
    // A call that a guard replaced is decided by the one that takes its place, which must not wait for it.
    this.#settle(parent)
    let settle = (): void => {}
    const settled = new Promise<void>(resolve => {
      settle = resolve
    })
    this.#undecided.set(id, { settled, settle })
  }

  /** Returns the count, if it has now reached the limit. */
  decided(id: string, { isDenied }: { isDenied: boolean }): number | undefined {
    if (!this.#settle(id)) return undefined
    this.#inARow = isDenied ? this.#inARow + 1 : 0
    if (this.#inARow < MAX_IN_A_ROW) return undefined
    this.#isCutOff = true
    return this.#inARow
  }

  /** Whether the call comes after the denial that reached the limit. */
  async isCutOff(id: string): Promise<boolean> {
    if (!this.#undecided.has(id)) return false
    // Neighbouring reads run side by side, but each must know how those before it fared.
    for (const [earlier, { settled }] of [...this.#undecided]) {
      if (earlier === id) break
      await settled
    }
    return this.#isCutOff
  }

  #settle(id: string): boolean {
    this.#undecided.get(id)?.settle()
    return this.#undecided.delete(id)
  }
}
