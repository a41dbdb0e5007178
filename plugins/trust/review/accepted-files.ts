import { basename, dirname, join } from 'node:path'
import { entryAt } from '../../../lib/entries.ts'
import { DscodeError } from '../../../lib/errors.ts'
import { decodePromptFile, ON_DISK, type PromptFiles } from '../../../lib/prompt-file.ts'
import { followLinks, isInside, linkTarget } from '../../../lib/real-path.ts'
import type { Ledger } from './ledger.ts'
import { folderGovernedBy } from './scanner.ts'
import { ABSENT, isLink, type Text, textAt } from './texts.ts'

/** The disk as it would be without its unreviewed changes. */
export class AcceptedFiles implements PromptFiles {
  readonly #ledger: Ledger
  /** The files whose deletion is unreviewed. */
  readonly #deleted: string[]
  readonly #exposed: string[]
  readonly #standIns = new Map<string, Text | undefined>()

  constructor(ledger: Ledger, { deleted, exposed }: { deleted: string[]; exposed: string[] }) {
    this.#exposed = exposed
    this.#ledger = ledger
    this.#deleted = deleted
  }

  readonly realPath = (path: string): string =>
    followLinks(path, step => {
      const standIn = this.#standInFor(step)
      if (standIn) return isLink(standIn.hash) ? standIn.bytes?.toString() : undefined
      return linkTarget(step)
    })

  readonly isPresent = (path: string): boolean => {
    try {
      return this.#isThere(join(this.realPath(dirname(path)), basename(path)))
    } catch {
      // Behind a loop of links, or in a folder that the user may not enter.
      return false
    }
  }

  readonly entriesOf = (folder: string): string[] => {
    const real = this.realPath(folder)
    const onDisk = entryAt(real)?.isDirectory() ? ON_DISK.entriesOf(real) : []
    const deleted = this.#deletedUnder(real).map(file => file.slice(real.length + 1).replace(/\/.*/s, ''))
    const names = new Set([...onDisk, ...deleted.filter(name => !name.startsWith('.'))])
    return [...names].filter(name => this.#isThere(join(real, name))).sort()
  }

  readonly read = (file: string): string => {
    const real = this.realPath(file)
    const standIn = this.#standInFor(real)
    if (!standIn) return ON_DISK.read(real)
    if (standIn.bytes) return decodePromptFile(standIn.bytes, file)
    const hint = 'Run "dscode trust add" to review it.'
    throw new DscodeError('FILE_UNREVIEWED', { message: `${file} is unreviewed.`, hint })
  }

  #isThere(path: string): boolean {
    if (this.#deletedUnder(path).length > 0) return true
    const standIn = this.#standInFor(path)
    return standIn ? standIn.hash !== ABSENT : entryAt(path) !== undefined
  }

  #deletedUnder(folder: string): string[] {
    return this.#deleted.filter(file => file !== folder && isInside(folder, file))
  }

  /** What a path counts as holding. Undefined where the disk will do. */
  #standInFor(file: string): Text | undefined {
    if (!this.#standIns.has(file)) this.#standIns.set(file, this.#decide(file))
    return this.#standIns.get(file)
  }

  #decide(file: string): Text | undefined {
    const now = textAt(file)
    if (now.hash === ABSENT && !this.#deleted.includes(file)) return undefined
    // A running process may have written it since the last check, and may do so again before it is read.
    const root = this.#exposed.find(folder => isInside(folder, file))
    const seen = root === undefined ? ABSENT : this.#ledger.lastHashOf(file)
    const isWatched = root !== undefined && (seen !== ABSENT || folderGovernedBy(file, root) !== undefined)
    const hash = this.#ledger.inForce(this.#ledger.locate(file), isWatched ? seen : now.hash)
    if (hash === now.hash) return isWatched && now.bytes ? now : undefined
    return { hash, bytes: this.#ledger.bytesOf(hash) }
  }
}
