import type { RunningProcess } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult } from '../tools/api.ts'
import type { SandboxBackend } from './api.ts'
import { tryRealPath } from './entries.ts'
import { explainFailure } from './explain.ts'
import { type Request, SessionBox, type Surroundings } from './session-box.ts'

/** Every session's sandbox. Sessions share a workspace, so each hears of the others' approved changes. */
export class Boxes {
  readonly #around: Surroundings
  readonly #bySession = new Map<Session | undefined, SessionBox>()
  readonly #closing = new Set<Promise<void>>()
  #isStopping = false

  constructor(around: Surroundings) {
    this.#around = around
  }

  async start(request: Request, backend: SandboxBackend): Promise<RunningProcess> {
    return this.#boxFor(request).start(request, backend)
  }

  async startInContainer(request: Request): Promise<RunningProcess> {
    return this.#boxFor(request).startInContainer(request)
  }

  /** Another tool must not read what a command planted, nor have its own work taken for a command's. */
  beforeCall({ action }: Call): void {
    if (!action.sandboxed && action.effect !== 'session') this.checkAll()
  }

  afterCall(result: CallResult, { action, session }: Call): CallResult {
    if (!action.sandboxed && (action.effect === 'write' || action.effect === 'execute')) {
      const approved = action.writes?.flatMap(path => [path, tryRealPath(path) ?? path])
      for (const box of this.#bySession.values()) box.check({ thorough: true, approved })
    }
    const box = this.#bySession.get(session)
    if (!box) return result
    const policy = action.sandboxed && !result.ok && !result.interrupted && box.policy
    if (policy) {
      const output = result.content.map(part => (part.type === 'text' ? part.text : '')).join('\n')
      const { command = '', cwd = session.cwd } = action
      const { permissions, ports } = this.#around
      const failure = { command, cwd, output, policy, ports, withheld: permissions.withheld(session) }
      for (const note of explainFailure(failure)) box.report(note)
    }
    return withNotes(result, box.takeNotes())
  }

  checkAll(): void {
    for (const box of this.#bySession.values()) box.settle()
  }

  followPresets(): void {
    for (const box of this.#bySession.values()) box.followPreset()
  }

  async close(session: Session | undefined): Promise<void> {
    const closing = this.#bySession.get(session)?.close()
    this.#bySession.delete(session)
    if (!closing) return
    this.#closing.add(closing)
    await closing
    this.#closing.delete(closing)
  }

  async closeAll(): Promise<void> {
    this.#isStopping = true
    await Promise.all([...this.#closing, ...[...this.#bySession.keys()].map(session => this.close(session))])
  }

  #boxFor({ session, label, argv }: Request): SessionBox {
    if (this.#isStopping) throw new Error('dscode is stopping, so no process can start.')
    if (session?.closed) throw new Error('The session has closed, so no process can start in it.')
    let box = this.#bySession.get(session)
    if (!box) {
      box = new SessionBox(this.#around, session)
      this.#bySession.set(session, box)
      session?.subscribe(({ type }) => type === 'closed' && void this.close(session))
    }
    box.command = label ?? argv.join(' ')
    return box
  }
}

function withNotes(result: CallResult, notes: string[]): CallResult {
  const [first, ...rest] = result.content
  if (notes.length === 0 || first?.type !== 'text') return result
  const text = [first.text.trimEnd(), ...notes.map(note => `[sandbox: ${note}]`)].join('\n')
  return { ...result, content: [{ ...first, text }, ...rest] }
}
