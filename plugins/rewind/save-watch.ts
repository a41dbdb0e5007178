import { relative } from 'node:path'
import { FolderWatch } from '../../lib/folder-watch.ts'
import { foldersOf } from './disk.ts'

/** Collects the paths that change in a workspace, so that a look for the user's saves needs no scan. */
export class SaveWatch {
  readonly #watch: FolderWatch
  readonly #paths: Set<string>
  readonly #scanned: Promise<void>

  private constructor(watch: FolderWatch, paths: Set<string>, changedSoFar: Promise<string[]>) {
    this.#watch = watch
    this.#paths = paths
    this.#scanned = changedSoFar.then(
      earlier => {
        for (const path of earlier) paths.add(path)
      },
      () => watch.close(),
    )
  }

  /** `scan` finds what changed before the watch began. Undefined where the workspace cannot be watched. */
  static start(root: string, leftOut: string[], scan: () => Promise<string[]>): SaveWatch | undefined {
    const paths = new Set<string>()
    const watch = FolderWatch.start(foldersOf(root, leftOut), ({ path }) => paths.add(relative(root, path)))
    return watch && new SaveWatch(watch, paths, scan())
  }

  get isLive(): boolean {
    return this.#watch.isLive
  }

  /** What has changed since the last call, with paths from the root. Undefined if the watch has ended. */
  async take(): Promise<string[] | undefined> {
    await this.#scanned
    if (!(await this.#watch.catchUp())) return undefined
    const paths = [...this.#paths]
    this.#paths.clear()
    return paths
  }

  close(): Promise<void> {
    this.#watch.close()
    return this.#scanned
  }
}
