import { childrenOf, entryAt } from './entries.ts'
import { stampOf } from './file-times.ts'

/** Packages bring instruction files of their own, and are most of many a tree. */
const NEVER_ENTERED = ['node_modules', 'site-packages', '.git']

interface Folder {
  /** Undefined while a further change could still get the same time. */
  stamp: string | undefined
  subfolders: string[]
  matches: string[]
}

export interface Search {
  matches(entry: { path: string; name: string }): boolean
  enters(folder: string): boolean
}

/** Finds entries by name, again and again. A folder is read anew only when its change time, which can't be set, moved. */
export class TreeIndex {
  readonly #search: Search
  #folders = new Map<string, Folder>()

  constructor(search: Search) {
    this.#search = search
  }

  /** How many folders the latest scan looked at. */
  get size(): number {
    return this.#folders.size
  }

  get folders(): string[] {
    return [...this.#folders.keys()]
  }

  scan(roots: readonly string[]): string[] {
    const seen = new Map<string, Folder>()
    const pending = [...roots]
    const found: string[] = []
    for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
      const entry = seen.has(path) ? undefined : entryAt(path)
      if (!entry?.isDirectory()) continue
      const [known, stamp] = [this.#folders.get(path), stampOf(entry)]
      const folder = stamp && known?.stamp === stamp ? known : this.#read(path, stamp)
      seen.set(path, folder)
      for (const match of folder.matches) found.push(match)
      for (const subfolder of folder.subfolders) pending.push(subfolder)
    }
    this.#folders = seen
    return found
  }

  #read(folder: string, stamp: string | undefined): Folder {
    const result: Folder = { stamp, subfolders: [], matches: [] }
    for (const child of childrenOf(folder)) {
      const entry = { path: `${folder}/${child.name}`, name: child.name }
      if (this.#search.matches(entry)) result.matches.push(entry.path)
      if (child.isDirectory() && !NEVER_ENTERED.includes(child.name) && this.#search.enters(entry.path))
        result.subfolders.push(entry.path)
    }
    return result
  }
}
