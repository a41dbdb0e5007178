import { cpSync, existsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Approvals } from '../../approvals/api.ts'
import type { Session } from '../../sessions/api.ts'
import { entryAt, tryRealPath } from '../entries.ts'
import { type Place, shelfOf } from '../folders.ts'
import { copyOf, setAside } from './copies.ts'
import type { Undone } from './guard.ts'
import { leaveNote } from './journal.ts'
import { childrenOf } from './tree-index.ts'

/** Changes that were undone though the user may have made them. Only the user can tell, so they are asked. */
export class Doubts {
  readonly #place: Place
  readonly #approvals: Approvals
  readonly #open = new Map<string, Undone>()

  constructor(place: Place, approvals: Approvals) {
    this.#place = place
    this.#approvals = approvals
  }

  add(undone: Undone): void {
    this.#open.set(undone.path, undone)
  }

  /** Returns those that the user wants back. */
  async ask({ session, signal }: { session: Session; signal: AbortSignal }): Promise<Undone[]> {
    if (this.#open.size === 0) return []
    const all = [...this.#open.values()]
    this.#open.clear()
    const writes = all.map(({ path }) => path)
    const { createTwoFilesPatch } = await import('diff')
    const preview = all
      .flatMap(filesOf)
      .map(({ path, kept }) => createTwoFilesPatch(path, path, textOf(path), kept ? textOf(kept) : ''))
      .join('')
    const question = {
      tool: 'sandbox',
      action: { effect: 'write' as const, summary: `bring back ${writes.join(', ')}`, writes, preview },
      why: 'This protected change was set aside, since a background process may have made it. Allow it if it is yours.',
    }
    const { decision } = await this.#approvals.ask({ session, question, actor: 'plugin:sandbox', signal })
    if (signal.aborted) for (const undone of all) this.add(undone)
    return decision === 'allow' ? all : []
  }

  bringBack({ path, kept }: Undone): void {
    if (tryRealPath(dirname(path)) !== dirname(path)) throw new Error(`${dirname(path)} has become a link.`)
    if (entryAt(path)) setAside(path, shelfOf(this.#place))
    if (kept) cpSync(kept, path, { recursive: true, verbatimSymlinks: true, force: false, errorOnExist: true })
  }

  /** With nobody left to ask, the next start says where the changes are. */
  close(): void {
    for (const { path, kept } of this.#open.values()) {
      if (!kept || !existsSync(kept)) continue
      const cause = 'changed while a background process of the last run was alive'
      leaveNote(this.#place, `${path} is protected, and ${cause}. If you did that, your version is in ${kept}.`)
    }
    this.#open.clear()
  }
}

function filesOf({ path, kept }: Undone): Undone[] {
  if (!kept || !entryAt(kept)?.isDirectory()) return [{ path, kept }]
  return childrenOf(kept).flatMap(({ name }) => filesOf({ path: `${path}/${name}`, kept: `${kept}/${name}` }))
}

function textOf(path: string): string {
  const entry = entryAt(path)
  if (!entry) return ''
  const { link, bytes } = copyOf(path, entry)
  return link === undefined ? (bytes?.toString() ?? '(not a small file)\n') : `(a link to ${link})\n`
}
