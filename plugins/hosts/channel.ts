import type { Socket } from 'node:net'
import { FAREWELL, readMessages, type WireReply, writeMessage } from '../../client/wire.ts'
import { DscodeError } from '../../lib/errors.ts'

interface Listeners {
  onEvent(id: number, event: NonNullable<WireReply['event']>): void
  onWarning(text: string): void
}

function hostGone(): DscodeError {
  const message = 'The process that ran this session has ended.'
  return new DscodeError('HOST_GONE', { message, hint: 'All that it finished is saved; resume the session to go on.' })
}

/** Requests and their replies, over one connection. */
export class Channel {
  readonly closed: Promise<void>
  /** Why the connection ended, once it has. */
  ending = hostGone()
  readonly #socket: Socket
  readonly #waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>()
  #lastId = 0

  constructor(socket: Socket, { onEvent, onWarning }: Listeners) {
    this.#socket = socket
    socket.on('error', () => {})
    this.closed = new Promise(resolve => {
      socket.on('close', () => {
        for (const { reject } of this.#waiting.values()) reject(this.ending)
        resolve()
      })
    })
    readMessages<WireReply>(socket, ({ id, event, result, error }) => {
      if (event) return onEvent(id, event)
      if (error && id === FAREWELL) this.ending = new DscodeError(error.code, error)
      const waiting = this.#waiting.get(id)
      this.#waiting.delete(id)
      for (const text of error?.warnings ?? []) onWarning(text)
      if (error) waiting?.reject(new DscodeError(error.code, error))
      else waiting?.resolve(result)
    })
  }

  nextId(): number {
    return ++this.#lastId
  }

  request<Result>(method: string, params?: unknown, id = this.nextId()): Promise<Result> {
    if (!this.#socket.writable) return Promise.reject(this.ending)
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject })
      writeMessage(this.#socket, { id, method, params })
    })
  }

  /** What has been written still reaches the Host. */
  close(): Promise<void> {
    this.#socket.destroySoon()
    return this.closed
  }
}
