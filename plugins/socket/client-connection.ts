import type { Socket } from 'node:net'
import { Peer, PROTOCOL } from '../../client/rpc.ts'
import type { HostService } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import type { SessionClient } from '../agent/api.ts'
import type { LiveEvent, SessionEvent, Sessions } from '../sessions/api.ts'
import { Feed } from './feed.ts'
import { type OpenParams, paramsOf } from './params.ts'

/** Room for a message with many images. */
const MAX_LINE_MEGABYTES = 128
const FLAGS_NOT_TAKEN =
  'This session was already running, and keeps the plugins and config that it started with. Flags such as --patch and --set were not applied.'

interface Dependencies {
  socket: Socket
  host: HostService
  sessions: Sessions
  open(options: OpenParams): Promise<SessionClient>
}

/** One client of one session. */
export class ClientConnection {
  /** Settles once the client has gone and all that it asked for is done. */
  readonly finished: Promise<void>
  readonly peer: Peer
  /** How long background commands may keep the Host once this client has gone, if it has said. */
  lingerMs: number | undefined
  readonly #deps: Dependencies
  readonly #feeds = new Map<number, Feed>()
  #session: SessionClient | undefined

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.peer = new Peer(deps.socket, { methods: this.#methods(), maxMegabytes: MAX_LINE_MEGABYTES })
    this.finished = this.peer.closed.then(async () => {
      for (const feed of this.#feeds.values()) feed.stop()
      await this.#session?.close()
      await this.peer.finished()
    })
  }

  get sessionId(): string | undefined {
    return this.#session?.sessionId
  }

  async end(): Promise<void> {
    this.#deps.socket.end()
    await this.peer.closed
  }

  #methods(): Record<string, (params: unknown) => unknown> {
    const session = (): SessionClient => {
      if (this.#session) return this.#session
      throw new DscodeError('BAD_REQUEST', { message: 'The first request must be "open".' })
    }
    return {
      open: params => this.#open(params).catch(error => this.#failWithWarnings(error)),
      snapshot: () => session().snapshot(),
      stop: () => session().stop(),
      idle: () => session().idle(),
      commands: () => session().commands(),
      mentions: () => session().mentions(),
      transcript: params => session().transcript(paramsOf('transcript', params)),
      send: params => session().send(paramsOf('send', params)),
      withdraw: params => session().withdraw(paramsOf('withdraw', params)),
      answer: params => session().answer(paramsOf('answer', params)),
      reply: params => session().reply(paramsOf('reply', params)),
      configure: params => session().configure(paramsOf('configure', params)),
      command: params => session().command(paramsOf('command', params)),
      linger: params => {
        this.lingerMs = paramsOf('linger', params).ms
      },
      follow: params => this.#follow(session(), paramsOf('follow', params)),
      unfollow: params => this.#feeds.get(paramsOf('unfollow', params).feed)?.stop(),
    }
  }

  async #open(params: unknown): Promise<unknown> {
    if (this.#session) throw new DscodeError('BAD_REQUEST', { message: 'A connection opens only one session.' })
    const protocol = isRecord(params) && typeof params.protocol === 'number' ? params.protocol : 'none'
    if (protocol !== PROTOCOL) {
      throw new DscodeError('PROTOCOL_MISMATCH', {
        message: `This session runs in another version of dscode (protocol ${PROTOCOL}; this client speaks ${protocol}).`,
        hint: `Use that version, wait for it to finish, or end its process (pid ${process.pid}).`,
      })
    }
    const options = paramsOf('open', params)
    const session = await this.#deps.open(options)
    this.#session = session
    if (this.#deps.socket.destroyed) await session.close()
    const areFlagsTaken = !options.join || options.flags.every(flag => this.#deps.host.flags.includes(flag))
    return { sessionId: session.sessionId, openedAt: session.openedAt, notices: areFlagsTaken ? [] : [FLAGS_NOT_TAKEN] }
  }

  /** There is no session to carry them. A client of another version could not read them. */
  #failWithWarnings(error: unknown): never {
    const isUnderstood = !(error instanceof DscodeError && error.code === 'PROTOCOL_MISMATCH')
    for (const text of isUnderstood ? this.#deps.host.warnings : []) this.peer.notify('warning', text)
    throw error
  }

  #follow(session: SessionClient, { feed: id, after }: { feed: number; after: number }): Promise<void> {
    const { socket, sessions } = this.#deps
    const send = (event: SessionEvent | LiveEvent): void => this.peer.notify('event', { feed: id, event })
    const feed = new Feed({ socket, send, session, log: sessions.log(session.sessionId) })
    this.#feeds.get(id)?.stop()
    this.#feeds.set(id, feed)
    return feed.start(after)
  }
}
