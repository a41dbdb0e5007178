import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client'
import { oneLine } from '../../lib/terminal-text.ts'
import { within } from '../../lib/time.ts'
import type { RunningProcess } from '../processes/api.ts'

export const MAX_MESSAGE_MEGABYTES = 32
const KEPT_STDERR = 600
const DRAIN_MS = 200

/** The SDK's own would start the server by itself, outside the sandbox and beyond the reach of a tree kill. */
export class ProcessTransport implements Transport {
  onclose?: () => void
  onmessage?: (message: JSONRPCMessage) => void
  readonly #process: RunningProcess
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MEGABYTES * 2 ** 20 })
  #stderr = ''
  #ending: string | undefined
  #closing: Promise<void> | undefined

  constructor(running: RunningProcess) {
    this.#process = running
    this.#listen()
  }

  /** Why the server is gone, if it went by itself. */
  get ending(): string | undefined {
    const lastWords = oneLine(this.#stderr, KEPT_STDERR)
    return this.#ending && `${this.#ending}${lastWords ? `: ${lastWords}` : '.'}`
  }

  async start(): Promise<void> {}

  #listen(): void {
    const { stdout, stderr, exited } = this.#process
    stdout.on('data', chunk => this.#receive(chunk))
    stderr.setEncoding('utf8').on('data', text => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR)
    })
    const drained = Promise.all([stdout, stderr].map(stream => new Promise(done => stream.once('close', done))))
    void exited.then(async ({ code, signal }) => {
      if (!this.#closing) this.#ending = signal ? `It was ended by ${signal}` : `It exited with code ${code}`
      await within(DRAIN_MS, drained)
      await this.stop()
    })
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#process.stdin?.write(serializeMessage(message))
  }

  /** A client hangs up when its opening is refused. The process lives on, for another to try. */
  async close(): Promise<void> {
    const { onclose } = this
    this.onclose = undefined
    this.onmessage = undefined
    onclose?.()
  }

  stop(): Promise<void> {
    if (this.#closing) return this.#closing
    this.#process.stdin?.end()
    // A moment to read a last cancellation and leave by itself.
    this.#closing = within(DRAIN_MS, this.#process.exited).then(() => this.#process.kill())
    void this.close()
    return this.#closing
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk)
    } catch {
      this.#ending = `It sent a message of over ${MAX_MESSAGE_MEGABYTES} MB`
      return void this.stop()
    }
    for (let message = this.#next(); message !== null; message = this.#next()) if (message) this.onmessage?.(message)
  }

  /** Undefined for a line that is no message: many servers log to stdout. */
  #next(): JSONRPCMessage | null | undefined {
    try {
      return this.#buffer.readMessage()
    } catch {
      return undefined
    }
  }
}
