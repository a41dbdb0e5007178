import { FolderWatch } from '../../lib/folder-watch.ts'
import type { TreeIndex } from '../../lib/tree-index.ts'

/** A search of fewer folders takes a millisecond or two. */
const WATCH_FROM = 500

/** Tells that no entry of a large tree has come or gone since its latest scan. When in doubt, it says no. */
export class Stillness {
  readonly #index: TreeIndex
  #watch: FolderWatch | undefined
  #isUnwatchable = false
  #hasMoved = true

  constructor(index: TreeIndex) {
    this.#index = index
  }

  /** `scan` must scan the index. It covers the time before the watch began. */
  watch(scan: () => void): void {
    if (this.#watch?.isLive || this.#isUnwatchable || this.#index.size < WATCH_FROM) return
    const watched = new Set(this.#index.folders)
    this.#watch = FolderWatch.start(watched, ({ isRename }) => {
      this.#hasMoved ||= isRename
    })
    this.#isUnwatchable = !this.#watch
    if (!this.#watch) return
    scan()
    if (this.#index.folders.some(folder => !watched.has(folder))) this.#watch.close()
  }

  noteScan(): void {
    this.#hasMoved = false
  }

  async holds(): Promise<boolean> {
    return this.#watch?.isLive === true && (await this.#watch.catchUp()) && !this.#hasMoved
  }

  /** Gives the kernel's watches back. */
  rest(): void {
    this.#watch?.close()
    this.#isUnwatchable = false
  }
}
