import { DscodeError } from './errors.ts'

/** Named things that plugins add. `kind` is how errors call them. */
export class Registry<Item> {
  readonly #items = new Map<string, Item>()
  readonly #kind: string
  #sorted: readonly Item[] | undefined

  constructor(kind: string) {
    this.#kind = kind
  }

  add(name: string, item: Item): () => void {
    if (this.#items.has(name)) {
      const message = `There is already a ${this.#kind} named "${name}".`
      throw new DscodeError('NAME_TAKEN', { message, hint: 'Rename one, or disable the row that adds the other.' })
    }
    this.#items.set(name, item)
    this.#sorted = undefined
    return () => {
      if (this.#items.get(name) === item) this.#items.delete(name)
      this.#sorted = undefined
    }
  }

  get(name: string): Item | undefined {
    return this.#items.get(name)
  }

  /** In order of name, so that nothing built from them depends on which plugin started first. */
  sorted(): readonly Item[] {
    this.#sorted ??= [...this.#items].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item)
    return this.#sorted
  }
}
