import type { Duplex, Readable } from 'node:stream'

/** What the Host and the supervisor say to each other. Each frame is about one process. */
export const FRAME = {
  // To the supervisor
  start: 1,
  stdin: 2,
  kill: 3,
  pause: 4,
  resume: 5,
  /** Like `start`, for a connection to a port: what it receives is its stdout. */
  connect: 13,
  // To the Host
  ready: 6,
  /** For a process, its body is the mark that `RunningProcess` has. */
  started: 7,
  failed: 8,
  stdout: 9,
  stderr: 10,
  exit: 11,
  killed: 12,
  status: 14,
} as const

export interface StartMessage {
  argv: readonly string[]
  cwd: string
  env: Record<string, string>
  stdin?: 'pipe'
  reopenableStdout?: boolean
  waitsForStdin?: boolean
}

export interface Status {
  /** It is certain that nothing that a command started is left in the sandbox. */
  idle: boolean
  /** Nothing is known to be left. Only without a process namespace is that less than `idle`. */
  quiet: boolean
  /** Those that commands listen on. */
  ports: number[]
  /** It comes by itself, not with an exit. */
  isPolled?: boolean
}

export interface ExitMessage {
  code: number | null
  signal: string | null
  status: Status
}

export interface Frame {
  type: number
  id: number
  /** On a stream, an empty one is its end. */
  body: Buffer
}

const HEADER_BYTES = 9
const MAX_BODY_BYTES = 16 * 2 ** 20

/** Many streams over one socket. A frame is a type, an id, a length and that many bytes. */
export class Channel {
  readonly #socket: Duplex
  readonly #waiting = new Set<() => void>()

  constructor(socket: Duplex, onFrame: (frame: Frame) => void) {
    this.#socket = socket
    let unread: Buffer = Buffer.alloc(0)
    socket.on('data', (chunk: Buffer) => {
      unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk
      try {
        while (unread.length >= HEADER_BYTES) {
          const length = unread.readUInt32BE(5)
          if (length > MAX_BODY_BYTES) throw new Error('A frame is too long.')
          if (unread.length < HEADER_BYTES + length) return
          const body = unread.subarray(HEADER_BYTES, HEADER_BYTES + length)
          onFrame({ type: unread.readUInt8(0), id: unread.readUInt32BE(1), body })
          unread = unread.subarray(HEADER_BYTES + length)
        }
      } catch {
        // The supervisor lives among the commands, so nonsense from it must only end its sandbox.
        socket.destroy()
      }
    })
    const release = (): void => {
      const waiting = [...this.#waiting]
      this.#waiting.clear()
      for (const proceed of waiting) proceed()
    }
    socket.on('drain', release).on('close', release)
    socket.on('error', () => {})
  }

  /** False if the sender should wait for `whenDrained`. */
  send(type: number, id: number, body: Buffer | object = Buffer.alloc(0)): boolean {
    if (!this.#socket.writable) return true
    const bytes = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body))
    const header = Buffer.allocUnsafe(HEADER_BYTES)
    header.writeUInt8(type, 0)
    header.writeUInt32BE(id, 1)
    header.writeUInt32BE(bytes.length, 5)
    // Frames of one tick leave in one write, which wakes the other side only once.
    if (this.#socket.writableCorked === 0) {
      this.#socket.cork()
      process.nextTick(() => this.#socket.uncork())
    }
    this.#socket.write(header)
    return bytes.length === 0 ? !this.#socket.writableNeedDrain : this.#socket.write(bytes)
  }

  whenDrained(proceed: () => void): void {
    this.#waiting.add(proceed)
  }

  /** Sends a stream on, no faster than the socket and, by `isHeld`, the reader take it. */
  forward(stream: Readable, { type, id, isHeld }: { type: number; id: number; isHeld(): boolean }): void {
    stream.on('data', (chunk: Buffer) => {
      if (this.send(type, id, chunk) && !isHeld()) return
      stream.pause()
      if (!isHeld()) this.whenDrained(() => stream.resume())
    })
    let hasEnded = false
    const end = (): void => {
      if (!hasEnded) this.send(type, id)
      hasEnded = true
    }
    stream.on('end', end).on('close', end).on('error', end)
  }
}
