import type { Stats } from 'node:fs'
import { dirname, join } from 'node:path'
import { ancestorsOf } from '../../lib/entries.ts'
import type { FileChange } from './api.ts'
import { lookAt, namesIn } from './disk.ts'
import { randomName, type Step } from './journal.ts'

export interface PlannedStep {
  step: Step
  change: FileChange
  /** The regular file that is replaced. */
  old?: Stats | undefined
}

/** Names the change that could not be made. */
export class ChangeFailure extends Error {
  readonly path: string

  constructor(path: string, cause: unknown) {
    super(undefined, { cause })
    this.path = path
  }
}

export function blaming<T>({ path }: { path: string }, work: () => T): T {
  try {
    return work()
  } catch (error) {
    throw new ChangeFailure(path, error)
  }
}

/** Checks that nothing is in the way of any change, and says in which steps to make them. Changes nothing. */
export function planSteps(changes: readonly FileChange[], { inPlace }: { inPlace: boolean }): PlannedStep[] {
  const planner = new Planner(changes, inPlace)
  // Deletions first: a file may stand where a folder has to go.
  const ordered = [...changes.filter(({ content }) => !content), ...changes.filter(({ content }) => content)]
  return ordered.flatMap(change => blaming(change, () => planner.stepsFor(change)))
}

class Planner {
  readonly #deleted = new Set<string>()
  readonly #written = new Set<string>()
  readonly #inPlace: boolean
  /** For each folder that is or will be there, the nearest one that is there already. */
  readonly #anchors = new Map<string, string>([['/', '/']])

  constructor(changes: readonly FileChange[], inPlace: boolean) {
    for (const { path, content } of changes) (content ? this.#written : this.#deleted).add(path)
    this.#inPlace = inPlace
  }

  stepsFor(change: FileChange): PlannedStep[] {
    const { path, content } = change
    if (!content) return this.#deletion(path).map(step => ({ step, change }))
    const steps = this.#folders(dirname(path))
    const anchor = this.#anchors.get(dirname(path)) ?? dirname(path)
    const existing = anchor === dirname(path) ? lookAt(path) : undefined
    const old = existing?.isFile() ? existing : undefined
    if (existing?.isDirectory()) this.#requireEmptied(path)
    if (old && !change.isLink && (old.nlink > 1 ? change.keepsHardLinks : this.#inPlace)) {
      steps.push({ type: 'overwrite', path, copy: randomName(), oldMode: old.mode & 0o7777 })
    } else {
      const kept = existing && spareName(anchor, 'old')
      if (kept) steps.push({ type: 'remove', path, kept })
      steps.push({ type: 'create', path, draft: spareName(anchor, 'tmp'), replaces: kept })
    }
    return steps.map(step => ({ step, change, old }))
  }

  #deletion(path: string): Step[] {
    const existing = lookAt(path)
    if (existing?.isDirectory()) throw new Error('a folder has taken its place')
    // A folder that gives way to a file goes whole.
    if (!existing || ancestorsOf(path).some(folder => this.#written.has(folder))) return []
    return [{ type: 'remove', path, kept: spareName(dirname(path), 'old') }]
  }

  #folders(folder: string): Step[] {
    if (this.#anchors.has(folder)) return []
    const parent = dirname(folder)
    const steps = this.#folders(parent)
    const anchor = this.#anchors.get(parent) ?? parent
    const existing = anchor === parent && !this.#deleted.has(folder) ? lookAt(folder) : undefined
    if (this.#written.has(folder) || (existing && !existing.isDirectory())) {
      throw new Error(`${folder} is ${existing?.isSymbolicLink() ? 'a link' : 'a file'}, not a folder`)
    }
    this.#anchors.set(folder, existing ? folder : anchor)
    return existing ? steps : [...steps, { type: 'folder', path: folder }]
  }

  #requireEmptied(folder: string): void {
    for (const path of namesIn(folder).map(name => join(folder, name))) {
      if (lookAt(path)?.isDirectory()) this.#requireEmptied(path)
      else if (!this.#deleted.has(path)) throw new Error(`a folder is in its place, and holds ${path}`)
    }
  }
}

function spareName(folder: string, ending: string): string {
  return join(folder, `.dscode-${randomName()}.${ending}`)
}
