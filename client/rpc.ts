// JSON-RPC 2.0 over a socket, one message a line: between a Host and its clients, and between the service and commands.
import type { Socket } from 'node:net'
import {
  JSONRPCClient,
  type JSONRPCError,
  type JSONRPCRequest,
  type JSONRPCResponse,
  JSONRPCServer,
} from 'json-rpc-2.0'
import { tooLargeError } from '../lib/bounded-stream.ts'
import { codeOf, DscodeError, exitCodeOf, messageOf } from '../lib/errors.ts'
import { isRecord } from '../lib/records.ts'

/** Raised whenever a Host and a client could misread each other. `open` and an error's `message` never change. */
export const PROTOCOL = 2

const jsonrpc = '2.0'
const SERVER_ERROR = -32000

type Method = (params: unknown) => unknown

interface Options {
  methods?: Record<string, Method>
  /** Answers the requests that `methods` lacks. */
  otherwise?(name: string, params: unknown): unknown
  /** A longer line ends the connection. */
  maxMegabytes?: number
  /** What open requests fail with when the connection ends, unless the other end has said why. */
  whenClosed?: Error
}

/** One end of a connection. Errors cross it with their code and exit code. */
export class Peer {
  readonly closed: Promise<void>
  /** Why the connection ended, once it has. */
  ending: Error
  readonly #socket: Socket
  readonly #client = new JSONRPCClient(message => this.#write(message))
  readonly #server = new JSONRPCServer({ errorListener() {} })
  readonly #answering = new Set<PromiseLike<void>>()
  #lastId = 0

  constructor(socket: Socket, { methods = {}, otherwise, maxMegabytes = Infinity, whenClosed }: Options) {
    this.#socket = socket
    this.ending = whenClosed ?? new Error('The connection has ended.')
    this.closed = socket.destroyed ? Promise.resolve() : new Promise(resolve => socket.once('close', () => resolve()))
    void this.closed.then(() => this.#client.rejectAllPendingRequests('closed'))
    const farewell: Method = error => {
      this.ending = fromWire(error as JSONRPCError)
    }
    for (const [name, run] of Object.entries({ ...methods, farewell })) {
      this.#server.addMethodAdvanced(name, request => respond(request, () => run(request.params)))
    }
    if (otherwise) {
      this.#server.handleMethodNotFound = request => respond(request, () => otherwise(request.method, request.params))
    }
    this.#server.mapErrorToJSONRPCErrorResponse = (id, error) => ({ jsonrpc, id, error: toWire(error) })
    socket.on('error', () => {})
    this.#read(maxMegabytes)
  }

  async request<Result>(method: string, params?: unknown): Promise<Result> {
    if (!this.#socket.writable) throw this.ending
    const { result, error } = await this.#client.requestAdvanced({ jsonrpc, id: ++this.#lastId, method, params })
    // The library's own errors have the code 0.
    if (error) throw error.code === 0 ? this.ending : fromWire(error)
    return result
  }

  notify(method: string, params: unknown): void {
    this.#client.notify(method, params)
  }

  /** Tells the other end why this one is about to end. */
  sayWhy(error: unknown): void {
    this.notify('farewell', toWire(error))
  }

  /** Settles once the connection has ended and all that was asked over it is done. */
  async finished(): Promise<void> {
    await this.closed
    await Promise.all(this.#answering)
  }

  #write(message: unknown): void {
    if (this.#socket.writable) this.#socket.write(`${JSON.stringify(message)}\n`)
  }

  #read(megabytes: number): void {
    let unfinished = ''
    this.#socket.setEncoding('utf8').on('data', (text: string) => {
      const lines = text.split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ''
      for (const line of lines) if (!this.#receive(line)) return void this.#socket.destroy()
      if (unfinished.length <= megabytes * 2 ** 20) return
      this.sayWhy(tooLargeError({ source: 'A client', unit: 'line', megabytes }))
      this.#socket.destroy()
    })
  }

  /** False for a line that is no message. Version 0.1.0 leaves out `jsonrpc`, and must still be understood. */
  #receive(line: string): boolean {
    const message = parsed(line)
    if (!isRecord(message)) return false
    if (typeof message.method !== 'string') this.#client.receive(message as unknown as JSONRPCResponse)
    else {
      const answering = this.#server.receive({ ...message, jsonrpc, method: message.method }).then(response => {
        if (response) this.#write(response)
        this.#answering.delete(answering)
      })
      this.#answering.add(answering)
    }
    return true
  }
}

/** Unlike the library's own, it keeps an undefined result apart from null. */
async function respond({ id }: JSONRPCRequest, run: () => unknown): Promise<JSONRPCResponse | null> {
  const result = await run()
  return id === undefined ? null : { jsonrpc, id, result }
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

function toWire(error: unknown): JSONRPCError {
  const data = { code: codeOf(error) ?? 'FAILED', exitCode: exitCodeOf(error) }
  return { code: SERVER_ERROR, message: messageOf(error), data }
}

/** Version 0.1.0 has the fields of `data` on the error itself. */
function fromWire(error: JSONRPCError): DscodeError {
  const { code, message, exitCode } = { ...error, ...error.data }
  return new DscodeError(String(code), { message, exitCode })
}
