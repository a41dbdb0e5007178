import { finished } from 'node:stream/promises'
import { messageOf } from '../../lib/errors.ts'
import { within } from '../../lib/time.ts'
import type { Approvals } from '../approvals/api.ts'
import type { RunningProcess } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult } from '../tools/api.ts'
import type { SandboxBackend } from './api.ts'
import { entryAt } from './entries.ts'
import { explainFailure } from './explain.ts'
import { Doubts } from './guard/doubts.ts'
import { smallText } from './guard/repositories.ts'
import { type Leave, leaveOf } from './leave.ts'
import { type Request, SessionBox, type Surroundings } from './session-box.ts'

type Services = Omit<Surroundings, 'leave' | 'onDoubt'> & { approvals: Approvals }
type Asker = { session: Session; signal: AbortSignal }

const DRAIN_MS = 500
/** A process that cannot be killed never lets its box close. */
const CLOSE_MS = 5000

/** Every session's sandbox. Sessions share a workspace, so each hears of the others' approved changes. */
export class Boxes {
  readonly #around: Surroundings
  readonly #doubts: Doubts
  /** Each box with its session: the one for its commands, and those of its isolated processes. */
  readonly #all = new Map<SessionBox, Session | undefined>()
  readonly #forCommands = new Map<Session | undefined, SessionBox>()
  readonly #leaves = new Map<Call, Leave>()
  /** Each instruction file's texts from before git rewrote it, so that git can also go back. */
  readonly #earlierTexts = new Map<string, Set<string | undefined>>()
  readonly #closing = new Set<Promise<void>>()
  #isStopping = false

  constructor(services: Services) {
    this.#doubts = new Doubts(services.host, services.approvals)
    this.#around = { ...services, leave: () => this.#leave(), onDoubt: undone => this.#doubts.add(undone) }
  }

  async start(request: Request, backend: SandboxBackend): Promise<RunningProcess> {
    const box = request.isolated ? this.#newBox(request.session) : this.#boxFor(request.session)
    box.command = request.label ?? request.argv.join(' ')
    const starting = box.start(request, backend)
    return request.isolated ? this.#closeAfter(starting, box) : starting
  }

  prepare(session: Session, backend: SandboxBackend): void {
    if (!this.#forCommands.has(session)) this.#boxFor(session).prepare(backend)
  }

  async startInContainer(request: Request): Promise<RunningProcess> {
    return this.#boxFor(request.session).startInContainer(request)
  }

  async startTurn(turn: Asker): Promise<void> {
    for (const call of this.#leaves.keys()) if (call.session === turn.session) this.#leaves.delete(call)
    this.checkAll()
    await this.#settleDoubts(turn)
  }

  /** Another tool must not read what a command planted, nor have its own work taken for a command's. */
  async beforeJudging(call: Call): Promise<void> {
    if (call.action.effect === 'session') return
    if (!call.action.sandboxed) this.checkAll()
    await this.#settleDoubts(call)
  }

  beforeCall(call: Call): void {
    const leave = leaveOf(call, this.#around.permissions)
    // What changed up to now is not this call's.
    if (leave) this.checkAll()
    if (call.action.sandboxed) {
      const own = this.#boxFor(call.session)
      if (leave) for (const box of this.#all.keys()) box.expect(leave.lifts)
      own.isInCall = true
      own.lifts = leave?.lifts
    }
    if (leave) this.#leaves.set(call, leave)
  }

  async afterCall(result: CallResult, call: Call): Promise<CallResult> {
    const { action, session } = call
    const box = this.#forCommands.get(session)
    const leave = this.#leaves.get(call)
    if (leave && action.sandboxed) leave.approved.push(...(await this.#checkedOut(leave, session)))
    this.#leaves.delete(call)
    if (leave || (!action.sandboxed && (action.effect === 'write' || action.effect === 'execute'))) {
      this.#checkWith(leave?.approved ?? [], box)
    }
    if (box && action.sandboxed) Object.assign(box, { isInCall: false, lifts: undefined })
    await this.#settleDoubts(call)
    const policy = action.sandboxed && !result.ok && !result.interrupted && box?.policy
    if (policy) {
      const output = result.content.map(part => (part.type === 'text' ? part.text : '')).join('\n')
      const { command = '', cwd = session.cwd } = action
      const { permissions, ports } = this.#around
      const failure = { command, cwd, output, policy, ports, withheld: permissions.withheld(session) }
      for (const note of explainFailure(failure)) box?.report(note)
    }
    return withNotes(
      result,
      this.#boxesOf(session).flatMap(each => each.takeNotes()),
    )
  }

  checkAll(): void {
    for (const box of this.#all.keys()) box.settle()
  }

  followPresets(): void {
    for (const box of this.#all.keys()) box.followPreset()
  }

  async close(session: Session | undefined): Promise<void> {
    this.#forCommands.delete(session)
    await Promise.all(this.#boxesOf(session).map(box => this.#close(box)))
  }

  async closeAll(): Promise<void> {
    this.#isStopping = true
    await Promise.all([...this.#closing, ...[...this.#all.keys()].map(box => this.#close(box))])
    this.#doubts.close()
  }

  #leave(): ReturnType<Surroundings['leave']> {
    if (this.#leaves.size === 0) return {}
    const leaves = [...this.#leaves.values()]
    return {
      approved: leaves.flatMap(({ approved }) => approved),
      skips: path => leaves.some(({ defers }) => defers(path)),
    }
  }

  /** The box whose command ran goes first, since it knows whom to blame. */
  #checkWith(paths: string[], first?: SessionBox): void {
    const approved = [...paths, ...(this.#leave().approved ?? [])]
    for (const box of new Set([first, ...this.#all.keys()])) box?.check({ thorough: true, approved })
  }

  /** The instruction files that a git command brought to a state that the user has had. */
  async #checkedOut({ defers }: Leave, session: Session): Promise<string[]> {
    const { host: place, processes, permissions } = this.#around
    const known: string[] = []
    for (const [path, before] of this.#forCommands.get(session)?.guard?.changes() ?? []) {
      if (!defers(path) || (before && !before.bytes) || entryAt(path)?.isFile() === false) continue
      const texts = (this.#earlierTexts.get(path) ?? new Set()).add(before?.bytes?.toString())
      this.#earlierTexts.set(path, texts)
      const textNow = (): string | undefined => smallText(path) ?? (entryAt(path) && '\0')
      const text = textNow()
      const { isOnUsersBranch } = await import('./guard/branches.ts')
      const parts = { place, processes, writable: permissions.paths(session).writable }
      const isKnown = texts.has(text) || (await isOnUsersBranch(path, parts).catch(() => false))
      if (isKnown && textNow() === text) known.push(path)
    }
    return known
  }

  async #settleDoubts(asker: Asker): Promise<void> {
    for (const undone of await this.#doubts.ask(asker)) {
      const box = this.#boxesOf(asker.session)[0] ?? [...this.#all.keys()][0]
      try {
        this.#doubts.bringBack(undone)
        this.#checkWith([undone.path])
        box?.report(`${undone.path} was approved, and brought back.`)
      } catch (error) {
        box?.report(`${undone.path} could not be brought back: ${messageOf(error)}`)
      }
    }
  }

  /** `kill` waits for the box to close, since until its last check a user's change is taken for the process's. */
  async #closeAfter(starting: Promise<RunningProcess>, box: SessionBox): Promise<RunningProcess> {
    // Its last output may still be on its way when it exits.
    const over = starting.then(({ exited, stdout }) => exited.then(() => within(DRAIN_MS, finished(stdout))))
    const closed = over.catch(() => {}).then(() => this.#close(box))
    const running = await starting
    async function kill(): Promise<void> {
      await running.kill()
      await within(CLOSE_MS, closed)
    }
    return { ...running, kill }
  }

  async #close(box: SessionBox): Promise<void> {
    if (!this.#all.delete(box)) return
    const closing = box.close()
    this.#closing.add(closing)
    await closing
    this.#closing.delete(closing)
  }

  #boxesOf(session: Session | undefined): SessionBox[] {
    return [...this.#all].flatMap(([box, owner]) => (owner === session ? box : []))
  }

  #boxFor(session: Session | undefined): SessionBox {
    const box = (!this.#isStopping && this.#forCommands.get(session)) || this.#newBox(session)
    this.#forCommands.set(session, box)
    return box
  }

  #newBox(session: Session | undefined): SessionBox {
    if (this.#isStopping) throw new Error('dscode is stopping, so no process can start.')
    if (session?.closed) throw new Error('The session has closed, so no process can start in it.')
    const box = new SessionBox(this.#around, session)
    this.#all.set(box, session)
    session?.subscribe(({ type }) => type === 'closed' && void this.close(session))
    return box
  }
}

function withNotes(result: CallResult, notes: string[]): CallResult {
  const [first, ...rest] = result.content
  if (notes.length === 0 || first?.type !== 'text') return result
  const text = [first.text.trimEnd(), ...notes.map(note => `[sandbox: ${note}]`)].join('\n')
  return { ...result, content: [{ ...first, text }, ...rest] }
}
