import { execFile } from 'node:child_process'
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs'
import { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { promisify } from 'node:util'

export interface Pipe {
  reader: Readable
  /** A file descriptor to give to a child. Close it after the spawn. */
  writer: number
}

const READ = constants.O_RDONLY | constants.O_NONBLOCK

/**
 * Real pipes for children's output. What Node calls a pipe is a socket, which Linux refuses to open by name, so that
 * `echo oops > /dev/stderr` fails. Node can only get a pipe by running `mkfifo`, so each is used again once drained.
 */
export class PipePool {
  /** Descriptors that keep nameless FIFOs in being. */
  readonly #idle: number[] = []

  /** Undefined where a socket does as well (macOS), or must do (no writable temporary folder). */
  async open(): Promise<Pipe | undefined> {
    if (process.platform !== 'linux') return undefined
    const fifo = this.#idle.pop() ?? (await createFifo().catch(() => undefined))
    if (fifo === undefined) return undefined
    const reader = new Socket({ fd: openSync(`/proc/self/fd/${fifo}`, READ), readable: true, writable: false })
    reader.once('close', () => (reader.readableEnded ? this.#idle.push(fifo) : closeSync(fifo)))
    return { reader, writer: openSync(`/proc/self/fd/${fifo}`, constants.O_WRONLY) }
  }

  /** Has one ready for the first `open`. */
  async prepare(): Promise<void> {
    if (process.platform !== 'linux') return
    await createFifo().then(
      fifo => this.#idle.push(fifo),
      () => {},
    )
  }

  close(): void {
    for (const fifo of this.#idle.splice(0)) closeSync(fifo)
  }
}

async function createFifo(): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'dscode-pipe-'))
  try {
    await promisify(execFile)('mkfifo', [join(folder, 'pipe')])
    return openSync(join(folder, 'pipe'), READ)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
