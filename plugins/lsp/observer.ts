import { existsSync } from 'node:fs'
import { extname } from 'node:path'
import { withNote } from '../../kit/content.ts'
import type { Observer } from '../../kit/observe-calls.ts'
import { messageOf } from '../../lib/errors.ts'
import type { LanguageServer } from '../../lib/language-servers.ts'
import { shortPath } from '../../lib/paths.ts'
import { type Checked, listProblems, type Problem } from '../../lib/problems.ts'
import { isInside } from '../../lib/real-path.ts'
import { sourceText } from '../../lib/source-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult } from '../tools/api.ts'
import { serves } from './files.ts'
import { MAX_OPEN } from './instance.ts'
import { Ledger } from './ledger.ts'
import type { Pool } from './pool.ts'

const MAX_SHOWN = 20
const NO_FILE: Checked = { text: '', problems: [] }

interface Dependencies {
  session: Session
  pool: Pool
  secrets: Secrets
  /** The session's, by server. */
  ledgers: Map<string, Ledger>
}

/** What one server said before the call. */
interface Baseline {
  server: LanguageServer
  files: Map<string, Checked>
  /** The files that the call says it writes. */
  written: Set<string>
  hasFailed?: boolean
}

/** Asks the servers for errors before and after a call, and gives the model the difference. */
export class ErrorObserver implements Observer {
  readonly #deps: Dependencies
  readonly #baselines = new Map<string, Baseline>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async before({ action }: Call): Promise<void> {
    const { session, pool } = this.#deps
    const inside = (action.writes ?? []).filter(path => isInside(session.cwd, path))
    if (inside.length + pool.running(session).length === 0 || !(await pool.mayRun(session))) return
    const [servers, isHidden] = [pool.servers(session), await pool.hiddenFrom(session)]
    const pathsOf = (server: LanguageServer): string[] =>
      inside.filter(path => !isHidden(path) && servers.find(other => serves(other, path)) === server)
    const needed = servers.filter(server => pathsOf(server).length > 0)
    // These start first, since another may have to make room for them.
    await Promise.allSettled(needed.map(server => pool.get(session, server)))
    // A command, or the edit of a config file, starts no server, but those that run check their open files.
    const running = pool.running(session).map(({ id }) => id)
    const asked = servers.filter(server => needed.includes(server) || running.includes(server.id))
    await Promise.all(asked.map(server => this.#recordBaseline(server, pathsOf(server))))
  }

  async after(result: CallResult): Promise<CallResult> {
    const { session, pool, secrets } = this.#deps
    const baselines = [...this.#baselines.values()]
    if (baselines.length === 0) return result
    const broken = [result.details?.brokenFiles].flat()
    const added = (await Promise.all(baselines.map(baseline => this.#addedSince(baseline, broken)))).flat()
    const isHidden = await pool.hiddenFrom(session)
    const shown = added
      .filter(({ path }) => !isHidden(path))
      .map(problem => ({ ...problem, name: shortPath(problem.path, session.cwd) }))
    const text = listProblems(shown, { limit: MAX_SHOWN, mask: text => secrets.mask(text) })
    const notes = text ? [`New errors after this call:\n${untrusted({ source: 'language server', text })}`] : []
    for (const { server, written, hasFailed } of result.ok ? baselines : []) {
      if (hasFailed && written.size > 0)
        notes.push(`[lsp: ${server.id} did not answer, so the change was not checked.]`)
      else if (written.size > MAX_OPEN) notes.push(`[lsp: ${server.id} checked only ${MAX_OPEN} of the files.]`)
    }
    return notes.length > 0 ? { ...result, content: withNote(result.content, notes.join('\n')) } : result
  }

  async #recordBaseline(server: LanguageServer, paths: string[]): Promise<void> {
    const baseline: Baseline = this.#baselines.get(server.id) ?? { server, files: new Map(), written: new Set() }
    const isKnown = this.#baselines.has(server.id) && paths.every(path => baseline.files.has(path))
    this.#baselines.set(server.id, baseline)
    for (const path of paths) baseline.written.add(path)
    if (isKnown) return
    const missing = paths.filter(path => !existsSync(path)).map(path => [path, NO_FILE] as const)
    for (const [path, checked] of [...(await this.#ask(baseline, paths)), ...missing]) {
      if (!baseline.files.has(path)) baseline.files.set(path, checked)
    }
  }

  /** Those of the written files come first. */
  async #addedSince(baseline: Baseline, broken: unknown[]): Promise<(Problem & { path: string })[]> {
    const { files, written } = baseline
    const paths = [...files.keys()].sort((a, b) => Number(written.has(a)) - Number(written.has(b)))
    const changes = [...(await this.#ask(baseline, paths))].reverse().flatMap(([path, now]) => {
      const before = files.get(path) === NO_FILE ? movedTo(path, files) : files.get(path)
      // A file that changed again meanwhile would get stale errors.
      if (!before || sourceText(path) !== now.text) return []
      return { path, before, now, isWithheld: broken.includes(path) }
    })
    const { ledgers } = this.#deps
    const ledger = ledgers.get(baseline.server.id) ?? new Ledger()
    ledgers.set(baseline.server.id, ledger)
    return baseline.hasFailed ? [] : ledger.news(changes)
  }

  async #ask(baseline: Baseline, paths: string[]): Promise<Map<string, Checked>> {
    const { session, pool } = this.#deps
    if (baseline.hasFailed) return new Map()
    const instance = await pool.get(session, baseline.server).catch(error => this.#giveUp(baseline, error))
    // The pool tells of a server that has died.
    const checked = await instance
      ?.check(paths, pool.waitSeconds)
      .catch(error => this.#giveUp(baseline, instance.isAlive && error))
    return checked ?? new Map()
  }

  #giveUp(baseline: Baseline, error: unknown): undefined {
    const { session, pool } = this.#deps
    baseline.hasFailed = true
    if (error)
      pool.tell(session, `The language server ${baseline.server.id} ${messageOf(error)}, so a change was not checked.`)
  }
}

/** A new file may be one that the same call removed, under another name. */
function movedTo(path: string, files: Map<string, Checked>): Checked {
  return [...files].find(([old]) => extname(old) === extname(path) && !existsSync(old))?.[1] ?? NO_FILE
}
