import { finished } from 'node:stream/promises'
import { within } from '../../lib/time.ts'
import type { RunningProcess } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { SandboxBackend } from './api.ts'
import { cacheFolder } from './folders.ts'
import { type Request, SessionBox, type Surroundings } from './session-box.ts'

const DRAIN_MS = 500
/** A process that cannot be killed never lets its box close. */
const CLOSE_MS = 5000

/** Every session's sandboxes: the one for its commands, and those of its isolated processes. */
export class Boxes {
  readonly #around: Surroundings
  readonly #all = new Map<SessionBox, Session | undefined>()
  readonly #forCommands = new Map<Session | undefined, SessionBox>()
  readonly #forReading = new Map<Session | undefined, SessionBox>()
  readonly #prepared = new WeakSet<Session>()
  readonly #closing = new Set<Promise<void>>()
  #isStopping = false

  constructor(around: Surroundings) {
    this.#around = around
  }

  get cache(): string {
    return cacheFolder(this.#around.host)
  }

  get sessions(): Session[] {
    return [...new Set(this.#all.values())].filter(session => session !== undefined)
  }

  /** The one for a session's commands. It has no sandbox until the first of them. */
  of(session: Session | undefined): SessionBox {
    const box = (!this.#isStopping && this.#forCommands.get(session)) || this.#newBox(session)
    this.#forCommands.set(session, box)
    return box
  }

  find(session: Session): SessionBox | undefined {
    return this.#forCommands.get(session)
  }

  async start(request: Request, backend: SandboxBackend): Promise<RunningProcess> {
    const { isolated, onlyReads, session, label, argv } = request
    const box = isolated
      ? this.#newBox(session, { isolated, onlyReads })
      : onlyReads
        ? this.#readingBoxOf(session)
        : this.of(session)
    box.command = label ?? argv.join(' ')
    const starting = box.start(request, backend)
    return isolated ? this.#closeAfter(starting, box) : starting
  }

  prepare(session: Session, backend: SandboxBackend): void {
    if (!this.#prepared.has(session)) this.of(session).prepare(backend)
    this.#prepared.add(session)
  }

  followPresets(): void {
    for (const box of this.#all.keys()) box.followPreset()
  }

  endUnprotected(): void {
    for (const box of this.#all.keys()) box.endIfUnprotected()
  }

  async close(session: Session | undefined): Promise<void> {
    this.#forCommands.delete(session)
    this.#forReading.delete(session)
    await Promise.all([...this.#all].map(([box, owner]) => owner === session && this.#close(box)))
  }

  async closeAll(): Promise<void> {
    this.#isStopping = true
    await Promise.all([...this.#closing, ...[...this.#all.keys()].map(box => this.#close(box))])
  }

  /** It shares /tmp with the one for commands, whose jobs go on beside it. */
  #readingBoxOf(session: Session | undefined): SessionBox {
    const box = (!this.#isStopping && this.#forReading.get(session)) || this.#newBox(session, { onlyReads: true })
    this.#forReading.set(session, box)
    return box
  }

  /** `kill` waits for the box to close, since until its last check the workspace counts as exposed. */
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

  #newBox(session: Session | undefined, options?: Pick<Request, 'isolated' | 'onlyReads'>): SessionBox {
    if (this.#isStopping) throw new Error('dscode is stopping, so no process can start.')
    if (session?.closed) throw new Error('The session has closed, so no process can start in it.')
    const box = new SessionBox(this.#around, session, options)
    this.#all.set(box, session)
    session?.subscribe(({ type }) => type === 'closed' && void this.close(session))
    return box
  }
}
