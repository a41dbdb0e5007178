import { join, resolve } from 'node:path'
import { entryAt } from '../../lib/entries.ts'
import { onDisk } from '../../lib/file-names.ts'
import { realPath } from '../../lib/real-path.ts'
import type { Call } from '../tools/api.ts'
import { Activity } from './activity.ts'
import { isUnbounded, targetsOf } from './other-sessions.ts'

/** Nobody saves a file in less. */
const MIN_THINKING_MS = 50
/** Looking for the user's saves may take this share of the time that the model has thought for. */
const MAX_SHARE = 0.1

/** What a turn's calls have named, and what the user did between them. All paths are absolute. */
export class TurnWork {
  readonly activity: Activity
  /** What the calls have named as targets. */
  readonly claims = new Set<string>()
  /** Files that the user had changed since the opening, before a call that may have changed them again. */
  readonly overwritten = new Set<string>()
  /** When each thing that a command mentioned had last changed before that. */
  readonly mentioned = new Map<string, number>()
  /** A call has run that may write what it does not name, as a command does. */
  isUnbounded = false
  #nextLookAt = MIN_THINKING_MS

  constructor(activity = new Activity()) {
    this.activity = activity
  }

  noteCall(call: Call): void {
    const { action, session } = call
    this.activity.start(session, call)
    this.isUnbounded ||= isUnbounded(action)
    for (const path of [...targetsOf(action), ...(action.writes ?? []).map(realPath)]) {
      this.claims.add(path)
      this.#noteIfSaved(path)
    }
    for (const path of new Set(wordsIn(action.command ?? '').map(word => resolve(action.cwd ?? session.cwd, word)))) {
      const entry = this.mentioned.has(path) ? undefined : entryAt(path)
      if (entry) this.mentioned.set(path, entry.ctimeMs)
    }
  }

  /** A command such as a formatter touches files that it does not name, and so hides when the user saved them. */
  async lookForSaves(root: string, changedPaths: () => Promise<string[]>): Promise<void> {
    const [thought, start] = [this.activity.pausedMs, Date.now()]
    if (thought < this.#nextLookAt) return
    for (const path of await changedPaths()) this.#noteIfSaved(join(root, path))
    this.#nextLookAt = thought + Math.max(MIN_THINKING_MS, (Date.now() - start) / MAX_SHARE)
  }

  #noteIfSaved(path: string): void {
    const entry = entryAt(onDisk(path))
    if (entry && this.activity.pauseAt(entry.ctimeMs)?.hasJob === false) this.overwritten.add(path)
  }
}

export function wordsIn(phrase: string): string[] {
  return [...phrase.matchAll(/"([^"]*)"|'([^']*)'|[^\s<>|=();&]+/g)].map(match => match[1] ?? match[2] ?? match[0])
}
