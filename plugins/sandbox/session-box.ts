import { randomUUID } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import type { HostService } from '../../host/api.ts'
import type { Resolve } from '../../lib/dial.ts'
import { hearWaitingChanges } from '../../lib/folder-watch.ts'
import type { PathPolicy, Permissions } from '../permissions/api.ts'
import type { Environment, Processes, ProcessRequest, RunningProcess } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import type { SandboxBackend } from './api.ts'
import { Box } from './box.ts'
import { explainRefusal } from './explain.ts'
import { scratchFolder } from './folders.ts'
import { ConfigMonitor } from './git/config-monitor.ts'
import { type Lifts, MountSet, STALE } from './mount-set.ts'
import type { ProxyRules } from './network.ts'
import type { Notes } from './notes.ts'
import { Ports } from './ports.ts'
import { createScratch, removeScratch } from './scratch.ts'
import type { Status } from './supervisor/channel.ts'
import { Survey, unreadableGlobs } from './survey.ts'
import { CacheSeeder } from './toolchains/cache-seeder.ts'
import type { Watch, Writer } from './watch.ts'

export interface Surroundings {
  host: HostService
  processes: Processes
  permissions: Permissions
  tools: Tools
  watch: Watch
  notes: Notes
  ports: number[]
  resolve: Resolve | undefined
}

export type Request = ProcessRequest & { env: Environment }

/** What the command of one call gets beyond the session's policy. */
export interface Allowance {
  lifts: Lifts
  /** Further writable folders. */
  trees: string[]
}

interface Live {
  box: Box
  mounts: MountSet
  writer: Writer
  monitor: ConfigMonitor
}

/** A command that comes this soon after its sandbox was prepared needs no second check. */
const FRESH_MS = 20
/** Test suites listen on these for a moment, by the dozen. */
const FIRST_EPHEMERAL_PORT = 32_768

/** One session's sandbox, kept in step with its policy. */
export class SessionBox {
  readonly ports: Ports
  readonly folder: string
  /** The latest command, which a question about a host names. */
  command: string | undefined
  /** Set while the model waits for a command. */
  allowance: Allowance | undefined
  readonly #around: Surroundings
  readonly #session: Session | undefined
  readonly #cwd: string
  readonly #onlyReads: boolean
  readonly #cacheSeeder = new CacheSeeder()
  #survey: Survey | undefined
  #live: Live | undefined
  /** Starting and ending sandboxes take turns. */
  #turn: Promise<unknown> = Promise.resolve()
  #prepared: { survey: Survey; at: number } | undefined
  #isClosed = false

  /** `isolated`: it is for one process, and shares no /tmp with the session's commands. */
  constructor(around: Surroundings, session: Session | undefined, { isolated = false, onlyReads = false } = {}) {
    this.#onlyReads = onlyReads
    this.#around = around
    this.#session = session
    this.#cwd = session?.cwd ?? around.host.workspace
    this.folder = scratchFolder(around.host, session && !isolated ? session.id : randomUUID())
    this.ports = new Ports({
      listening: () => this.box?.listening ?? [],
      forward: (socket, port) =>
        void (this.box?.forward(socket, port) ?? Promise.reject()).catch(() => socket.destroy()),
      report: text => this.report(text),
    })
  }

  get box(): Box | undefined {
    return this.#live?.box
  }

  get monitor(): ConfigMonitor | undefined {
    return this.#live?.monitor
  }

  get #lifts(): Lifts {
    return this.allowance?.lifts ?? (() => undefined)
  }

  start(request: Request, backend: SandboxBackend): Promise<RunningProcess> {
    return this.#inTurn(async () => {
      const { box, writer } = await this.#fresh(backend)
      await this.#cacheSeeder.prepare({ command: request.label ?? '', survey: writer.survey, box, request })
      if (!this.#onlyReads) this.#around.watch.expose(writer)
      return this.#checkedAfter(await box.run(request))
    })
  }

  /** Builds the sandbox ahead of its first command. If that fails, the command tries again and reports it. */
  prepare(backend: SandboxBackend): void {
    this.#inTurn(async () => {
      if (this.#live || this.#isClosed) return
      const survey = this.#presentSurvey({ mounted: true })
      survey.search()
      // The first check reads every watched file, and so takes about as long as the start.
      await this.#build(backend, survey, () => this.#around.watch.check(survey))
      this.#prepared = { survey, at: performance.now() }
    }).catch(() => {})
  }

  /** Lets the next command do without a search of a large tree, if nobody changes it until then. */
  watchTree(over: AbortSignal): void {
    const { watch } = this.#around
    this.#inTurn(async () => {
      const survey = this.#live?.writer.survey
      if (survey && !over.aborted && !watch.isExposed && unreadableGlobs(survey.policy).length === 0)
        survey.stillness.watch(() => watch.check())
    }).catch(() => {})
  }

  restTree(): void {
    void this.#inTurn(async () => this.#survey?.stillness.rest())
  }

  async startInContainer(request: Request): Promise<RunningProcess> {
    let isRunning = true
    const survey = this.follow({ mounted: false })
    this.#around.watch.expose({ survey, mounts: new Map(), isBusy: () => isRunning, report: text => this.report(text) })
    const starting = this.#around.processes.start({ ...request, policy: 'host' })
    const over = (): void => {
      isRunning = false
    }
    const running = await starting.catch(error => {
      over()
      throw error
    })
    return this.#checkedAfter({ ...running, exited: running.exited.finally(over) })
  }

  /** The survey for the session's present policy, freshly searched and checked. */
  follow({ mounted }: { mounted: boolean }): Survey {
    return this.#checked(this.#presentSurvey({ mounted }))
  }

  /** `still`: a survey that needs no scan. */
  #checked(survey: Survey, still?: Survey): Survey {
    // A hidden file must be found before the next command, however large the tree.
    if (unreadableGlobs(survey.policy).length > 0) this.#around.watch.check()
    else this.#around.watch.checkSoon(survey === still ? survey : undefined)
    return survey
  }

  /** Ends the sandbox at once if it allows more than the session now may. */
  followPreset(): void {
    const earlier = this.#live?.writer.survey.policy
    if (!earlier) return
    const { writable } = this.#presentPolicy()
    if (earlier.writable.every(path => writable.includes(path))) return
    void this.#inTurn(() => this.#end('its permissions were tightened'))
  }

  /** A process that runs on must not read or write what has lost its mount, and no check could undo that. */
  endIfUnprotected(): void {
    const live = this.#live
    if (live?.box.hasProcesses && live.mounts.lacksRequired(this.#lifts))
      void this.#inTurn(async () => this.#live === live && this.#end(STALE))
  }

  report(text: string): void {
    this.#around.notes.add(this.#session, text)
  }

  close(): Promise<void> {
    this.#isClosed = true
    this.ports.close()
    return this.#inTurn(async () => {
      await this.#end()
      if (this.#survey) this.#around.watch.remove(this.#survey)
      removeScratch(this.folder)
    })
  }

  #checkedAfter(running: RunningProcess): RunningProcess {
    const exited = running.exited.then(async exit => {
      await hearWaitingChanges()
      this.#around.watch.checkAfter(await this.#stillSurvey())
      return exit
    })
    return { ...running, exited }
  }

  /** The survey, if no entry of its tree has come or gone since its latest search. */
  async #stillSurvey(): Promise<Survey | undefined> {
    const survey = this.#survey
    return (await survey?.stillness.holds()) ? survey : undefined
  }

  #presentSurvey({ mounted }: { mounted: boolean }): Survey {
    const { watch } = this.#around
    const [earlier, policy] = [this.#survey, this.#presentPolicy()]
    if (earlier?.adopt(policy)) return earlier
    this.#survey = new Survey({ policy, cwd: this.#cwd, mounted })
    watch.add(this.#survey)
    if (earlier && earlier !== this.#live?.writer.survey) watch.remove(earlier)
    return this.#survey
  }

  #presentPolicy(): PathPolicy {
    const policy = this.#sessionPolicy()
    return this.#onlyReads ? { ...policy, readable: [...policy.readable, ...policy.writable], writable: [] } : policy
  }

  #sessionPolicy(): PathPolicy {
    return this.#around.permissions.paths(this.#session, { alsoIn: this.allowance?.trees })
  }

  async #fresh(backend: SandboxBackend): Promise<Live> {
    const still = await this.#stillSurvey()
    if (this.#isClosed || this.#session?.closed)
      throw new Error('The session has closed, so no process can start in it.')
    const prepared = this.#prepared
    this.#prepared = undefined
    const survey = this.#presentSurvey({ mounted: true })
    const isChecked = prepared?.survey === survey && performance.now() - prepared.at < FRESH_MS
    if (!isChecked) this.#checked(survey, still)
    const live = this.#live
    const isCurrent = live?.box.isAlive && live.writer.survey === survey
    const obstacle = isCurrent
      ? live.mounts.adjust(this.#lifts, { hasProcesses: live.box.hasProcesses, watch: this.#around.watch })
      : 'its permissions changed'
    if (live && !obstacle) return live
    await this.#end(obstacle)
    return this.#build(backend, survey)
  }

  async #build(backend: SandboxBackend, survey: Survey, meanwhile = () => {}): Promise<Live> {
    const { host, tools, ports, watch } = this.#around
    const mounts = new MountSet(survey, { lifts: this.#lifts, byName: backend.protectsMissingPaths === true })
    createScratch(this.folder)
    // Only what exists can be mounted, and a long output may be saved later.
    if (this.#session) mkdirSync(tools.outputFolder(this.#session.id), { recursive: true, mode: 0o700 })
    const report = (text: string): void => this.report(text)
    const monitor = new ConfigMonitor(mounts, { watch, report, isBusy: () => this.box?.isBusy === true })
    const box = await Box.start({
      backend,
      place: host,
      survey,
      protected: mounts.protected,
      cwd: this.#cwd,
      folder: this.folder,
      sharesCache: this.#sessionPolicy().writable.length > 0,
      ports: this.#onlyReads ? [] : ports,
      proxy: this.#proxyRules(),
      meanwhile,
      onStatus: status => this.#hear(status),
    }).catch(error => {
      monitor.close()
      throw error
    })
    const writer = { survey, mounts: mounts.identities, templates: box.git.templates, isBusy: () => box.isBusy, report }
    this.#live = { box, mounts, writer, monitor }
    return this.#live
  }

  #hear({ idle, ports, isPolled }: Status): void {
    if (this.#onlyReads) return
    this.ports.notice(ports.filter(port => !(isPolled && this.allowance) || port < FIRST_EPHEMERAL_PORT))
    if (idle && isPolled) this.#around.watch.checkSoon()
  }

  #proxyRules(): ProxyRules {
    const { permissions, resolve } = this.#around
    const session = this.#session
    if (this.#onlyReads) return { resolve, isMirror: () => false, allowHost: async () => false, onRefused() {} }
    return {
      resolve,
      isMirror: host => permissions.privateHosts?.(session).includes(host) ?? false,
      allowHost: async ({ host, signal }) =>
        session !== undefined && permissions.allowHost({ session, host, command: this.command, signal }),
      onRefused: refusal => this.report(explainRefusal(refusal)),
    }
  }

  async #end(because?: string): Promise<void> {
    if (!this.#live) return
    const { box, monitor, writer } = this.#live
    if (box.isAlive && box.hasProcesses && because) {
      this.report(`Background processes were ended, since the sandbox must be rebuilt: ${because}.`)
    }
    await box.close()
    monitor.close()
    this.#live = undefined
    if (writer.survey === this.#survey) this.#around.watch.settle()
    else this.#around.watch.remove(writer.survey)
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work)
    this.#turn = done.catch(() => {})
    return done
  }
}
