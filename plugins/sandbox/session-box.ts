import { mkdirSync } from 'node:fs'
import type { HostService } from '../../host/api.ts'
import type { Resolve } from '../../lib/dial.ts'
import type { PathPolicy, Permissions } from '../permissions/api.ts'
import type { Environment, Processes, ProcessRequest, RunningProcess } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tools } from '../tools/api.ts'
import { accessTo } from './access.ts'
import type { SandboxBackend } from './api.ts'
import { Box } from './box.ts'
import { entryAt } from './entries.ts'
import { explainRefusal } from './explain.ts'
import { shelfOf } from './folders.ts'
import { shedMount } from './guard/copies.ts'
import { type Check, Guard, type Undone } from './guard/guard.ts'
import { Journal } from './guard/journal.ts'
import { repositoryOfWorktree } from './guard/repositories.ts'
import type { ProxyRules } from './network.ts'
import { createScratch, removeScratch } from './scratch.ts'

export interface Surroundings {
  host: HostService
  processes: Processes
  permissions: Permissions
  tools: Tools
  ports: number[]
  resolve: Resolve | undefined
  /** What the calls that are running have leave to change. */
  leave(): Pick<Check, 'approved' | 'skips'>
  /** Hears of an undone change that may have been the user's. */
  onDoubt(undone: Undone): void
}

export type Request = ProcessRequest & { env: Environment }

/** How soon a search of the tree that was put off is made up for. */
const CATCH_UP_MS = 250
const MAX_NOTES = 20
const STALE = 'a protected or hidden file changed'

/** One session's sandbox, kept in step with its policy, and the checks around its commands. */
export class SessionBox {
  /** The latest command, which a question about a host names. */
  command: string | undefined
  /** A command that the model waits for is running, so a change is taken to be that command's. */
  isInCall = false
  /** Picks the protected paths that the next command may write. */
  lifts: ((path: string) => boolean) | undefined
  readonly #around: Surroundings
  readonly #session: Session | undefined
  readonly #cwd: string
  readonly #repository: string | undefined
  /** What the model has yet to hear. */
  readonly #notes = new Set<string>()
  #watch: { policy: PathPolicy; guard: Guard; undoes: boolean; journal: Journal } | undefined
  #live: { box: Box; guard: Guard; revision: number } | undefined
  #folder: string | undefined
  /** Starting and ending sandboxes take turns. */
  #turn: Promise<unknown> = Promise.resolve()
  #running = 0
  /** A process of the sandbox may have run since the last check. */
  #wasBusy = false
  #catchUp: NodeJS.Timeout | undefined
  #isClosed = false

  constructor(around: Surroundings, session: Session | undefined) {
    this.#around = around
    this.#session = session
    this.#cwd = session?.cwd ?? around.host.workspace
    this.#repository = repositoryOfWorktree(this.#cwd)
  }

  /** The policy of the running sandbox. */
  get policy(): PathPolicy | undefined {
    const watch = this.#live && this.#watch
    return watch && { ...watch.policy, protected: watch.guard.protected, hidden: this.#hidden(watch) }
  }

  start(request: Request, backend: SandboxBackend): Promise<RunningProcess> {
    return this.#inTurn(async () => {
      const { lifts } = this
      this.lifts = undefined
      const box = await this.#freshBox(backend, lifts)
      return this.#checkAround(() => box.run(request))
    })
  }

  /** Builds the sandbox ahead of its first command. If that fails, the command tries again and reports it. */
  prepare(backend: SandboxBackend): void {
    this.#inTurn(() => this.#freshBox(backend, undefined)).catch(() => {})
  }

  startInContainer(request: Request): Promise<RunningProcess> {
    this.check({ isEarlier: true })
    this.#follow({ mounted: false, undoes: true })
    return this.#checkAround(() => this.#around.processes.start({ ...request, policy: 'host' }))
  }

  /** `isEarlier`: the call's command has yet to start. */
  check({ isEarlier, ...options }: Partial<Check> & { isEarlier?: boolean } = {}): void {
    if (!this.#watch) return
    const { guard, undoes, journal } = this.#watch
    const leave = this.#around.leave()
    const blame = this.#wasBusy && undoes
    const onDoubt = blame && (isEarlier || !this.isInCall) ? this.#around.onDoubt : undefined
    guard.check({ blame, onDoubt, ...leave, ...options })
    const live = this.#live
    // What was skipped is still to be blamed.
    this.#wasBusy =
      this.#running > 0 || live?.box.isBusy === true || (blame && this.isInCall && leave.skips !== undefined)
    // Rebuilding would end a server, so until the sandbox is idle the checks stand in for the mounts that fell off.
    if (live?.box.isBusy) guard.loosen()
    journal.update({ isBusy: undoes && (this.#wasBusy || guard.owesSearch) })
    // Checks cannot undo a read, though.
    if (undoes && live?.box.isBusy && live.guard === guard && live.revision !== guard.revision) {
      void this.#inTurn(async () => this.#live === live && this.#end(STALE))
    }
    if (!guard.owesSearch || this.#catchUp) return
    this.#catchUp = setTimeout(() => {
      this.#catchUp = undefined
      this.settle()
    }, CATCH_UP_MS).unref()
  }

  /** Leaves nothing unchecked that a command may have done. */
  settle(): void {
    if (this.#wasBusy || this.#watch?.guard.owesSearch) this.check({ thorough: true })
  }

  /** A command is about to replace these. That takes their mounts off in every sandbox, not only in its own. */
  expect(lifts: (path: string) => boolean): void {
    this.check({ isEarlier: true })
    const guard = this.#watch?.guard
    if (this.#live?.box.isBusy) guard?.loosen(guard.protected.filter(lifts))
  }

  get guard(): Guard | undefined {
    return this.#watch?.guard
  }

  /** Ends the sandbox at once if it allows more than the session now may. */
  followPreset(): void {
    const earlier = this.#watch?.policy
    if (!earlier) return
    const { writable } = this.#presentPolicy()
    if (earlier.writable.every(path => writable.includes(path))) return
    void this.#inTurn(() => this.#end('its permissions were tightened'))
  }

  report(text: string): void {
    if (this.#notes.has(text) || this.#notes.size >= MAX_NOTES) return
    this.#notes.add(text)
    if (this.#session && !this.#session.closed) this.#session.notify({ text, actor: 'plugin:sandbox' })
    else this.#around.host.warn(text)
  }

  takeNotes(): string[] {
    const notes = [...this.#notes]
    this.#notes.clear()
    return notes
  }

  close(): Promise<void> {
    this.#isClosed = true
    return this.#inTurn(async () => {
      await this.#end()
      clearTimeout(this.#catchUp)
      this.#watch?.journal.close()
      this.#watch = undefined
      if (this.#folder) removeScratch(this.#folder)
    })
  }

  async #checkAround(start: () => Promise<RunningProcess>): Promise<RunningProcess> {
    this.#running++
    this.#wasBusy = true
    this.#watch?.journal.update({ isBusy: this.#watch.undoes })
    try {
      const running = await start()
      const exited = running.exited.then(exit => {
        this.#running--
        this.check()
        return exit
      })
      return { ...running, exited }
    } catch (error) {
      this.#running--
      throw error
    }
  }

  /** The session's policy, and with it the repository that a linked worktree commits to. */
  #presentPolicy(): PathPolicy {
    const policy = this.#around.permissions.paths(this.#session)
    const repository = this.#repository
    if (!repository || accessTo(repository, policy) === 'hidden') return policy
    const kind = policy.writable.includes(this.#cwd) ? 'writable' : 'readable'
    return { ...policy, [kind]: [...policy[kind], repository] }
  }

  /** Returns the guard for the session's present policy. */
  #follow({ mounted, undoes }: { mounted: boolean; undoes: boolean }): Guard {
    const { host } = this.#around
    const policy = this.#presentPolicy()
    if (this.#watch && JSON.stringify(this.#watch.policy) === JSON.stringify(policy)) return this.#watch.guard
    this.settle()
    const subject = { policy, cwd: this.#cwd, mounted }
    const guard = new Guard({ ...subject, shelf: shelfOf(host), report: text => this.report(text) })
    this.#watch?.journal.close()
    this.#watch = { policy, guard, undoes, journal: new Journal({ place: host, subject, guard }) }
    return guard
  }

  async #freshBox(backend: SandboxBackend, lifts: SessionBox['lifts']): Promise<Box> {
    if (this.#isClosed || this.#session?.closed)
      throw new Error('The session has closed, so no process can start in it.')
    // The policy follows links, so what a command planted must be gone before it is asked again.
    this.check({ isEarlier: true, thorough: (this.#watch?.policy.hiddenGlobs.length ?? 0) > 0 })
    const guard = this.#follow({ mounted: true, undoes: !backend.protectsMissingPaths })
    guard.checkMasks()
    const live = this.#live
    const lifted = lifts && !backend.protectsMissingPaths ? guard.protected.filter(lifts) : []
    const toUnmount = lifted.filter(path => entryAt(path)?.isSymbolicLink() === false)
    // Only a file can shed its mount in a running sandbox.
    const needsRebuild = live?.box.isBusy
      ? toUnmount.some(path => entryAt(path)?.isDirectory())
      : guard.lacksMounts || toUnmount.length > 0
    const isStale = (live?.revision !== guard.revision || needsRebuild) && !backend.protectsMissingPaths
    if (live?.box.isAlive && live.guard === guard && !isStale) {
      for (const path of toUnmount) shedMount(path)
      guard.loosen(lifted)
      return live.box
    }
    const because = toUnmount.length > 0 ? 'a command was allowed to change a protected folder' : STALE
    await this.#end(live?.guard === guard ? because : 'its permissions changed')
    guard.remount()
    guard.loosen(lifted)
    return this.#build(backend, lifted)
  }

  async #build(backend: SandboxBackend, lifted: string[]): Promise<Box> {
    const { host, tools, ports } = this.#around
    const watch = this.#watch
    if (!watch) throw new Error('The sandbox has no policy.')
    const { guard, policy } = watch
    const { revision } = guard
    this.#folder ??= createScratch(host.home)
    // Only what exists can be mounted, and a long output may be saved later.
    if (this.#session) mkdirSync(tools.outputFolder(this.#session.id), { recursive: true, mode: 0o700 })
    const box = await Box.start({
      backend,
      place: host,
      policy: {
        ...policy,
        protected: guard.protected.filter(path => !lifted.includes(path)),
        hidden: this.#hidden(watch),
      },
      cwd: this.#cwd,
      folder: this.#folder,
      ports,
      proxy: this.#proxyRules(),
    })
    this.#live = { box, guard, revision }
    return box
  }

  #hidden({ policy, guard }: { policy: PathPolicy; guard: Guard }): string[] {
    return [...policy.hidden, ...guard.hidden]
  }

  #proxyRules(): ProxyRules {
    const { permissions, resolve } = this.#around
    const session = this.#session
    return {
      resolve,
      isMirror: host => permissions.privateHosts?.(session).includes(host) ?? false,
      allowHost: async ({ host, signal }) =>
        session !== undefined && permissions.allowHost({ session, host, command: this.command, signal }),
      onRefused: refusal => this.report(explainRefusal(refusal)),
    }
  }

  async #end(because?: string): Promise<void> {
    const box = this.#live?.box
    if (box?.isAlive && box.isBusy && because) {
      this.report(`Background processes were ended, since the sandbox must be rebuilt: ${because}.`)
    }
    await box?.close()
    this.#live = undefined
    this.settle()
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work)
    this.#turn = done.catch(() => {})
    return done
  }
}
