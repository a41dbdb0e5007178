import { once } from 'node:events'
import type { ServerResponse } from 'node:http'
import * as z from 'zod'
import { type SessionUpdate, streamUpdates } from '../../../client/updates.ts'
import type { SessionSummary } from '../../history/api.ts'
import type { RemoteSession } from '../../hosts/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { HostClients } from './host-clients.ts'
import { parse } from './method.ts'
import { pageBefore, storedSnapshot, UNSHOWN, withoutImageData } from './stored.ts'
import type { Update } from './update.ts'

const OWNER_POLL_MS = 500
const SUMMARY_POLL_MS = 1000
const HEARTBEAT_MS = 10_000
/** A page that falls this far behind is dropped. It comes back, and catches up from the log. */
const MAX_BACKLOG_BYTES = 32_000_000

const request = z.object({ id: z.string(), after: z.int().min(0).optional() })

interface Around {
  deps: Dependencies
  hostClients: HostClients
  response: ServerResponse
}

/** Streams a session to a page: from its log while it is closed, and from its Host whenever one runs it. */
export async function watch(around: Around, input: unknown): Promise<void> {
  const { deps, response } = around
  const { id, after } = await parse(request, input)
  const session = await deps.history.get(id)
  const position = after ?? deps.sessions.find(session.id).position
  const page = after === undefined ? pageBefore(deps, session.id, position + 1) : undefined
  response.writeHead(200, { 'content-type': 'application/x-ndjson' })
  await new Watch(around, session, position).run({ type: 'start', session, position, page })
}

class Watch {
  readonly #around: Around
  readonly #id: string
  #position: number
  #host: RemoteSession | undefined
  #summary: SessionSummary
  #wake = (): void => {}

  constructor(around: Around, session: SessionSummary, position: number) {
    this.#around = around
    this.#id = session.id
    this.#summary = session
    this.#position = position
  }

  get #isOpen(): boolean {
    return !this.#around.response.destroyed
  }

  async run(start: Update): Promise<void> {
    const { response, hostClients } = this.#around
    this.#write(start)
    // However large it is, it is no backlog: a page that was dropped for it would only ask for the same again.
    await this.#drained()
    const onOpened = (id: string): void => (id === this.#id ? this.#wake() : undefined)
    const onLeave = (id: string): void => void (id === this.#id && response.destroy())
    const heartbeat = setInterval(() => this.#write({ type: 'alive' }), HEARTBEAT_MS)
    const summaries = setInterval(() => this.#followSummary().catch(() => response.destroy()), SUMMARY_POLL_MS)
    hostClients.events.on('opened', onOpened).on('leave', onLeave)
    response.on('close', () => void this.#host?.close())
    try {
      while (this.#isOpen) {
        await this.#followLog()
        await this.#followHost()
      }
    } finally {
      clearInterval(heartbeat)
      clearInterval(summaries)
      hostClients.events.off('opened', onOpened).off('leave', onLeave)
    }
  }

  /** Throws once the session is deleted. */
  async #followSummary(): Promise<void> {
    const session = await this.#around.deps.history.get(this.#id)
    const { title, archived } = this.#summary
    this.#summary = session
    if (session.title !== title || session.archived !== archived) this.#write({ type: 'summary', session })
  }

  /** Until some Host owns the session. */
  async #followLog(): Promise<void> {
    const { deps } = this.#around
    for (let shown = -1; this.#isOpen; ) {
      await this.#catchUp()
      if (deps.sessions.owner(this.#id)) return
      if (shown !== this.#position) {
        this.#write({ type: 'snapshot', snapshot: await storedSnapshot(deps, this.#id), isLive: false })
        shown = this.#position
      }
      await this.#pause()
    }
  }

  /** It joins as no approver, so that looking on changes nothing. A Host that takes no clients shows through its log. */
  async #followHost(): Promise<void> {
    if (!this.#isOpen) return
    const host = await this.#around.deps.hosts.join({ sessionId: this.#id }).catch(() => undefined)
    if (!host) return this.#pause()
    this.#host = host
    try {
      await streamUpdates(host, { after: this.#position, onUpdate: update => this.#relay(update) })
      if (this.#isOpen) await host.disconnected
    } catch {
      await this.#pause()
    } finally {
      this.#host = undefined
      await host.close()
    }
  }

  async #catchUp(): Promise<void> {
    const { deps } = this.#around
    for (const event of deps.sessions.log(this.#id).events({ after: this.#position })) {
      if (!this.#isOpen) return
      this.#relay({ type: 'event', event })
      await this.#drained()
    }
  }

  async #drained(): Promise<void> {
    const { response } = this.#around
    if (!response.writableNeedDrain) return
    const settled = new AbortController()
    await Promise.race(['drain', 'close'].map(name => once(response, name, { signal: settled.signal })))
    settled.abort()
  }

  #relay(update: SessionUpdate): void {
    if (update.type === 'snapshot') this.#write(update)
    if (update.type !== 'event') return
    const { event } = update
    this.#position = event.seq ?? this.#position
    if (!UNSHOWN.some(type => type === event.type)) this.#write(update)
    if (event.type === 'closed') void this.#host?.close()
  }

  #pause(): Promise<void> {
    return new Promise(resolve => {
      this.#wake = resolve
      setTimeout(resolve, OWNER_POLL_MS).unref()
    })
  }

  #write(update: Update): void {
    const { response } = this.#around
    if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy()
    if (this.#isOpen) response.write(`${withoutImageData(update)}\n`)
  }
}
