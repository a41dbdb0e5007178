import { findServers, type LanguageServer, type ServerEntries } from '../../lib/language-servers.ts'
import { rootOf } from '../../lib/root-session.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Permissions } from '../permissions/api.ts'
import type { Processes } from '../processes/api.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Trust } from '../trust/api.ts'
import { ProjectFiles, serves } from './files.ts'
import { Instance } from './instance.ts'

const MAX_FAILURES = 3

interface Dependencies {
  permissions: Permissions
  processes: Processes
  secrets: Secrets
  trust: Trust
}

interface Config {
  servers: ServerEntries
  waitSeconds: number
  idleSeconds: number
  maxServers: number
}

/** A Host's running servers. Sessions with the same folder and the same rights share them. */
export class Pool {
  readonly waitSeconds: number
  readonly #deps: Dependencies
  readonly #config: Config
  /** The one that was needed last comes last. */
  readonly #running = new Map<string, { instance: Instance; scope: string }>()
  readonly #failures = new Map<string, number>()
  readonly #told = new WeakMap<Session, Set<string>>()

  constructor(deps: Dependencies, config: Config) {
    this.#deps = deps
    this.#config = config
    this.waitSeconds = config.waitSeconds
  }

  /** A server runs the project's own programs and plugins, so it needs what a command needs to run unasked. */
  async mayRun(session: Session): Promise<boolean> {
    if (!this.#deps.trust.isTrusted(rootOf(session).cwd)) return false
    if (this.#hasFullAccess(session) || (await this.#deps.processes.isSandboxed(session))) return true
    this.tell(session, 'Language servers stay off, since there is no sandbox to run them in.')
    return false
  }

  /** The installed servers that have not been given up on. The first that serves a file gets it. */
  servers(session: Session): LanguageServer[] {
    const found = findServers(session.cwd, this.#config.servers)
    const isFirst = (server: LanguageServer): boolean =>
      Object.keys(server.extensions).some(extension => found.find(other => serves(other, `a${extension}`)) === server)
    return found.filter(server => isFirst(server) && (this.#failures.get(server.id) ?? 0) < MAX_FAILURES)
  }

  hasWork(session: Session): boolean {
    return this.servers(session).some(server => new ProjectFiles(session.cwd, server).sources().length > 0)
  }

  hiddenFrom(session: Session): Promise<(path: string) => boolean> {
    return this.#deps.permissions.hiddenFrom(session)
  }

  running(session: Session): LanguageServer[] {
    const scope = this.#scopeOf(session)
    const usable = [...this.#running.values()].filter(entry => entry.scope === scope && entry.instance.isUsable)
    return usable.map(({ instance }) => instance.server)
  }

  /** Starts it if need be. It rejects with a clause about the server. */
  async get(session: Session, server: LanguageServer): Promise<Instance> {
    if (!(await this.mayRun(session))) throw new Error('may run only in a trusted project, and in a sandbox')
    if ((this.#failures.get(server.id) ?? 0) >= MAX_FAILURES) throw new Error('keeps failing')
    for (const [key, { instance }] of this.#running) if (!instance.isUsable) this.#drop(key)
    const scope = this.#scopeOf(session)
    const key = `${server.id} ${scope}`
    const instance = this.#running.get(key)?.instance ?? this.#start(session, server)
    this.#running.delete(key)
    this.#running.set(key, { instance, scope })
    return instance
  }

  /** Tells the user, once a session. */
  tell(session: Session, raw: string): void {
    const text = oneLine(this.#deps.secrets.mask(raw), 400)
    const told = this.#told.get(session) ?? new Set()
    if (!told.has(text) && !session.closed) session.notify({ text, actor: 'plugin:lsp' })
    this.#told.set(session, told.add(text))
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#running.values()].map(({ instance }) => instance.stop()))
  }

  #start(asker: Session, server: LanguageServer): Instance {
    if (this.#running.size >= this.#config.maxServers) {
      const spare = [...this.#running].find(([, { instance }]) => !instance.isBusy)
      if (!spare) throw new Error(`could not start, since ${this.#running.size} others are at work`)
      this.#drop(spare[0])
    }
    // A process ends with its session, and a sub-agent's is short.
    const session = this.#scopeOf(rootOf(asker)) === this.#scopeOf(asker) ? rootOf(asker) : asker
    const { id, command: argv, extensions } = server
    // The sandbox lends the user's downloads to a process whose label names their toolchain.
    const label = `${id}, the ${Object.values(extensions)[0]} language server`
    const request = { argv, label, session, cwd: session.cwd, isolated: true, onlyReads: true }
    const instance = new Instance({
      server,
      root: session.cwd,
      idleSeconds: this.#config.idleSeconds,
      start: signal => this.#deps.processes.start({ ...request, signal, policy: 'sandbox', stdin: 'pipe' }),
      onFailure: why => {
        const failures = (this.#failures.get(id) ?? 0) + 1
        this.#failures.set(id, failures)
        const next =
          failures < MAX_FAILURES ? 'will start again when needed' : 'stays off until dscode is started again'
        this.tell(session, `The language server ${id} ${next}. It ${why}.`)
      },
    })
    const unsubscribe = session.subscribe(({ type }) => {
      if (type === 'closed') void instance.stop()
      if (!instance.isAlive) unsubscribe()
    })
    return instance
  }

  #drop(key: string): void {
    void this.#running.get(key)?.instance.stop()
    this.#running.delete(key)
  }

  #scopeOf(session: Session): string {
    const { hidden, hiddenGlobs, maskedGlobs } = this.#deps.permissions.paths(session)
    return JSON.stringify([session.cwd, this.#hasFullAccess(session), hidden, hiddenGlobs, maskedGlobs])
  }

  #hasFullAccess(session: Session): boolean {
    return this.#deps.permissions.preset(session) === 'danger-full-access'
  }
}
