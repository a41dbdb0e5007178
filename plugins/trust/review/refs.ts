import { join } from 'node:path'
import { childrenOf, entryAt } from '../../../lib/entries.ts'
import { stampOf } from '../../../lib/file-times.ts'
import { textOrNothing } from '../../../lib/peek.ts'
import { type GitFolders, headOf } from '../../../lib/repository.ts'

/** Where a repository's history ended at one moment. */
export interface Refs {
  head?: string | undefined
  /** What every branch, tag and stash pointed at, HEAD's commit included. */
  tips: string[]
}

const MAX_BYTES = 64 * 2 ** 20

/** Reads a repository's refs from its files, and again only when one of them has changed. */
export class RefReader {
  #last: { stamps: string; refs: Refs } | undefined

  read(folders: GitFolders): Refs {
    const { own, common } = folders
    const files = [join(own, 'HEAD'), join(common, 'packed-refs'), ...filesUnder(join(common, 'refs'))]
    const stamps = files.map(file => `${file} ${stampAt(file)}`).join()
    if (this.#last?.stamps === stamps) return this.#last.refs
    const tips = files.flatMap(file => textOrNothing(file, MAX_BYTES).match(/^[\da-f]{40}\b/gm) ?? [])
    this.#last = { stamps, refs: { head: headOf(folders), tips: [...new Set(tips)] } }
    return this.#last.refs
  }
}

function stampAt(file: string): string {
  const entry = entryAt(file)
  return entry ? (stampOf(entry) ?? `${performance.now()}`) : ''
}

/** Follows no link. */
function filesUnder(folder: string): string[] {
  return childrenOf(folder).flatMap(child => {
    const path = `${folder}/${child.name}`
    return child.isDirectory() ? filesUnder(path) : path
  })
}
