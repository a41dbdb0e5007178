import { existsSync } from 'node:fs'
import { extname } from 'node:path'
import { withNote } from '../../kit/content.ts'
import type { Observer } from '../../kit/observe-calls.ts'
import { shortPath } from '../../lib/paths.ts'
import { listProblems } from '../../lib/problems.ts'
import { sourceText } from '../../lib/source-text.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult } from '../tools/api.ts'
import { languageOf } from './languages.ts'
import type { Job, ParserThread } from './thread.ts'

export { ParserThread } from './thread.ts'

const MAX_FILES = 200
const MAX_SHOWN = 10
/** Later errors of a file mostly follow from the first. */
const MAX_OF_FILE = 3
/** For all the files of a call. */
const WAIT_MS = 3000

interface Dependencies {
  session: Session
  thread: ParserThread
  secrets: Secrets
  permissions: Permissions | undefined
}

/** Keeps the texts that a call is about to replace, and then says which syntax errors are new. */
export class SyntaxObserver implements Observer {
  readonly #deps: Dependencies
  /** Empty for a file that did not exist, and undefined for one that cannot be parsed. */
  readonly #before = new Map<string, string | undefined>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async before({ action }: Call): Promise<void> {
    for (const path of action.writes ?? []) {
      if (this.#before.has(path) || this.#before.size >= MAX_FILES) continue
      this.#before.set(path, existsSync(path) ? sourceText(path) : '')
    }
  }

  async after(result: CallResult): Promise<CallResult> {
    const { session, thread, secrets, permissions } = this.#deps
    const changed = [...this.#before.keys()].flatMap(path => this.#jobFor(path) ?? [])
    if (changed.length === 0) return result
    const isHidden = await permissions?.hiddenFrom(session)
    const jobs = changed.filter(({ path }) => !isHidden?.(path))
    const found = (await thread.check(jobs, WAIT_MS)).flatMap(({ path, problems }) =>
      problems.slice(0, MAX_OF_FILE).map(problem => ({ ...problem, path, name: shortPath(path, session.cwd) })),
    )
    if (found.length === 0) return result
    const list = listProblems(found, { limit: MAX_SHOWN, mask: text => secrets.mask(text) })
    const brokenFiles = [...new Set(found.slice(0, MAX_SHOWN).map(({ path }) => secrets.mask(path)))]
    return {
      ...result,
      content: withNote(result.content, `The change was saved, but it breaks the syntax:\n${list}`),
      details: { ...result.details, brokenFiles },
    }
  }

  #jobFor(path: string): Job | undefined {
    const [before, after] = [this.#before.get(path), sourceText(path)]
    if (before === undefined || after === undefined || before === after) return undefined
    const language = languageOf(path, after)
    return language && { path, language, before: before || this.#movedTo(path), after }
  }

  /** A new file may be one that the same call removed, under another name. */
  #movedTo(path: string): string {
    return [...this.#before].find(([old]) => extname(old) === extname(path) && !existsSync(old))?.[1] ?? ''
  }
}
