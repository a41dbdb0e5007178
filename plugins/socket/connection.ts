import type { Socket } from 'node:net'
import {
  FAREWELL,
  PROTOCOL,
  readMessages,
  toWireError,
  type WireError,
  type WireRequest,
  writeMessage,
} from '../../client/wire.ts'
import type { HostService } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { isTooDeep, nestingError } from '../../lib/nesting.ts'
import { isRecord } from '../../lib/records.ts'
import type { SessionClient } from '../agent/api.ts'
import type { Sessions } from '../sessions/api.ts'
import { Feed } from './feed.ts'
import { type OpenParams, paramsOf } from './params.ts'

const FLAGS_NOT_TAKEN =
  'This session was already running, and keeps the plugins and config that it started with. Flags such as --patch and --set were not applied.'

interface Parts {
  socket: Socket
  host: HostService
  sessions: Sessions
  open(options: OpenParams): Promise<SessionClient>
}

/** One client of one session. */
export class Connection {
  /** Settles once the client has gone and all that it asked for is done. */
  readonly finished: Promise<void>
  readonly #parts: Parts
  readonly #closed: Promise<unknown>
  readonly #feeds = new Map<number, Feed>()
  readonly #requests = new Set<Promise<void>>()
  #session: SessionClient | undefined

  constructor(parts: Parts) {
    const { socket } = parts
    this.#parts = parts
    this.#closed = socket.destroyed ? Promise.resolve() : new Promise(resolve => socket.once('close', resolve))
    this.finished = this.#closed.then(async () => {
      for (const feed of this.#feeds.values()) feed.stop()
      await this.#session?.close()
      await Promise.all(this.#requests)
    })
    const onRequest = (request: WireRequest): void => {
      const answered = this.#answer(request).finally(() => this.#requests.delete(answered))
      this.#requests.add(answered)
    }
    // Room for a message with many images.
    readMessages(socket, onRequest, { source: 'A client', unit: 'line', megabytes: 128 })
  }

  get sessionId(): string | undefined {
    return this.#session?.sessionId
  }

  reportEnd(error: WireError): void {
    writeMessage(this.#parts.socket, { id: FAREWELL, error })
  }

  async end(): Promise<void> {
    this.#parts.socket.end()
    await this.#closed
  }

  async #answer(request: WireRequest): Promise<void> {
    const { socket, host } = this.#parts
    try {
      if (isTooDeep(request)) throw nestingError('The request')
      const result = await (this.#session ? this.#perform(this.#session, request) : this.#open(request))
      writeMessage(socket, { id: request.id, result })
    } catch (cause) {
      const error = toWireError(cause)
      writeMessage(socket, { id: request.id, error: this.#session ? error : { ...error, warnings: host.warnings } })
    }
  }

  async #open({ method, params }: WireRequest): Promise<unknown> {
    const protocol = method === 'open' && isRecord(params) ? params.protocol : undefined
    if (protocol !== PROTOCOL) {
      throw new DscodeError('PROTOCOL_MISMATCH', {
        message: `This session runs in another version of dscode (protocol ${PROTOCOL}; this client speaks ${protocol ?? 'none'}).`,
        hint: `Use that version, wait for it to finish, or end its process (pid ${process.pid}).`,
      })
    }
    const options = paramsOf('open', params)
    const session = await this.#parts.open(options)
    this.#session = session
    if (this.#parts.socket.destroyed) await session.close()
    const areFlagsTaken = !options.join || options.flags.every(flag => this.#parts.host.flags.includes(flag))
    return { sessionId: session.sessionId, openedAt: session.openedAt, notices: areFlagsTaken ? [] : [FLAGS_NOT_TAKEN] }
  }

  #perform(session: SessionClient, { id, method, params }: WireRequest): unknown {
    switch (method) {
      case 'snapshot':
      case 'stop':
      case 'idle':
      case 'commands':
      case 'mentions':
        return session[method]()
      case 'transcript':
        return session.transcript(paramsOf(method, params))
      case 'send':
        return session.send(paramsOf(method, params))
      case 'withdraw':
        return session.withdraw(paramsOf(method, params))
      case 'answer':
        return session.answer(paramsOf(method, params))
      case 'configure':
        return session.configure(paramsOf(method, params))
      case 'command':
        return session.command(paramsOf(method, params))
      case 'follow': {
        const { socket, sessions } = this.#parts
        const feed = new Feed({ id, socket, session, log: sessions.log(session.sessionId) })
        this.#feeds.set(id, feed)
        return feed.start(paramsOf(method, params).after)
      }
      case 'unfollow':
        return this.#feeds.get(paramsOf(method, params).id)?.stop()
      default:
        throw new DscodeError('BAD_REQUEST', { message: `This Host has no "${method}" request.` })
    }
  }
}
