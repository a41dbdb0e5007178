import { type ChildProcess, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { Readable, Writable } from 'node:stream'
import { DscodeError } from '../../../lib/errors.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import { TIMED_OUT, within } from '../../../lib/time.ts'
import type { Environment, ProcessExit, ProcessRequest, RunningProcess } from '../../processes/api.ts'
import { Channel, type ExitMessage, FRAME, type Frame, type StartMessage, type Status } from './channel.ts'

const START_MS = 30_000
/** Longer than the supervisor takes to give up on a process. A command may have stopped it, though. */
const END_MS = 4000
const MAX_PORTS = 20
const PIECE_BYTES = 2 ** 20
const MARK = /^DSCODE_OWNER_BOX_\w+=\d+$/
const KILLED: ProcessExit = { code: null, signal: 'SIGKILL' }
const EMPTY: Status = { idle: true, quiet: true, ports: [] }
const WHY_NOT: Record<string, string> = {
  ENOENT:
    'it, or the folder to start it in, was not found in the sandbox. Install it, or grant its folder with --add-dir',
  E2BIG: 'its arguments and environment are too long. Shorten them',
}

interface Remote {
  stdout: Readable
  stderr: Readable
  /** The frames that will be the last of their kind: the exit, and the end of each stream. */
  awaited: Set<number>
  isHeld: boolean
  mark?: string
  started(failure?: string): void
  exited(exit: ProcessExit): void
}

interface Options {
  argv: string[]
  env: Environment
  onStatus(status: Status): void
}

/** The Host's end of one supervisor. */
export class Supervisor {
  /** Rejects, with what the backend said, if it never came up. */
  readonly ready: Promise<void>
  status: Status = EMPTY
  isAlive = true
  readonly #process: ChildProcess
  readonly #socket: Socket
  readonly #channel: Channel
  readonly #gone: Promise<void>
  readonly #remotes = new Map<number, Remote>()
  readonly #replies = new Map<number, () => void>()
  readonly #idsBySignal = new WeakMap<AbortSignal, number[]>()
  readonly #onStatus: (status: Status) => void
  #count = 0

  constructor({ argv: [program = '', ...args], env, onStatus }: Options) {
    this.#onStatus = onStatus
    this.#process = spawn(program, args, { cwd: '/', env, stdio: ['ignore', 'ignore', 'pipe', 'pipe'], detached: true })
    this.#socket = this.#process.stdio[3] as Socket
    this.#channel = new Channel(this.#socket, frame => {
      this.#hear(frame)
      this.#holdHost()
    })
    let complaints = ''
    const complain = (text: unknown): void => {
      complaints = `${complaints}${text}`.slice(0, 2000)
    }
    this.#process.on('error', complain).stderr?.on('data', complain)
    this.#socket.on('close', () => void this.close())
    this.#gone = new Promise(resolve => this.#process.once('close', () => resolve(this.#bury())))
    const greeted = new Promise<true>(resolve => this.#replies.set(0, () => resolve(true)))
    this.ready = within(START_MS, Promise.race([greeted, this.#gone])).then(outcome => {
      if (outcome === true) return
      const message = `The sandbox did not start, so nothing ran: ${oneLine(complaints, 400) || 'it gave no answer'}.`
      throw new DscodeError('SANDBOX_NOT_STARTED', { message, hint: 'Run `dscode doctor`.' })
    })
  }

  async start(
    message: StartMessage,
    { input, signal }: Pick<ProcessRequest, 'input' | 'signal'>,
  ): Promise<RunningProcess> {
    signal?.throwIfAborted()
    if (!this.isAlive) throw new Error('The sandbox has just ended, so nothing ran. Try again.')
    const { id, remote, started } = this.#open([FRAME.stdout, FRAME.stderr, FRAME.exit])
    const exited = new Promise<ProcessExit>(resolve => Object.assign(remote, { exited: resolve }))
    this.status = { ...this.status, idle: false, quiet: false }
    this.#channel.send(FRAME.start, id, message)
    // Along with the start, which spares a short command a round trip.
    if (input !== undefined) {
      this.#sendInput(id, Buffer.from(input))
      this.#channel.send(FRAME.stdin, id)
    }
    if (signal) this.#endWith(signal, id)
    const failure = await started
    if (failure !== undefined) {
      this.#remotes.delete(id)
      const why = WHY_NOT[failure] ?? oneLine(failure, 200)
      throw new DscodeError('PROCESS_NOT_STARTED', { message: `Cannot start ${message.argv[0]}: ${why}.` })
    }
    const { stdout, stderr, mark } = remote
    const stdin = message.stdin && input === undefined ? this.#input(id) : undefined
    return { stdin, stdout, stderr, exited, mark, hasLeftNothing: () => this.status.idle, kill: () => this.#kill([id]) }
  }

  /** Joins a connection to a port of the sandbox's loopback. It goes through the channel, where no command can redirect it. */
  async forward(socket: Socket, port: number): Promise<void> {
    const { id, remote, started } = this.#open([FRAME.stdout])
    this.#channel.send(FRAME.connect, id, { port })
    if (!this.isAlive || (await started) !== undefined) {
      this.#remotes.delete(id)
      socket.destroy()
      return
    }
    const hangUp = (): void => {
      this.#remotes.delete(id)
      this.#channel.send(FRAME.kill, ++this.#count, [id])
    }
    if (socket.destroyed) return hangUp()
    socket.once('close', hangUp).pipe(this.#input(id))
    remote.stdout.pipe(socket)
  }

  /** Settles once it and all its processes are gone. */
  async close(): Promise<void> {
    this.isAlive = false
    this.#holdHost()
    this.#socket.end()
    if ((await within(END_MS, this.#gone)) !== TIMED_OUT) return
    this.#process.kill('SIGKILL')
    await within(END_MS, this.#gone)
    this.#bury()
  }

  /** An idle sandbox must not keep the Host alive, or a plugin's promise that can never settle would hang it unnoticed. */
  #holdHost(): void {
    const isAwaited = !this.isAlive || this.#remotes.size + this.#replies.size > 0
    for (const handle of [this.#process, this.#socket, this.#process.stderr as Socket]) {
      if (isAwaited) handle.ref()
      else handle.unref()
    }
  }

  #open(awaited: number[]): { id: number; remote: Remote; started: Promise<string | undefined> } {
    const id = ++this.#count
    const streams = { stdout: this.#output(id), stderr: this.#output(id) }
    const remote: Remote = { ...streams, awaited: new Set(awaited), isHeld: false, started() {}, exited() {} }
    this.#remotes.set(id, remote)
    this.#holdHost()
    return { id, remote, started: new Promise(resolve => Object.assign(remote, { started: resolve })) }
  }

  /** It may be from before a process that has been asked for since. */
  #takeStatus({ idle, quiet, ports, isPolled }: Status): void {
    const isDone = [...this.#remotes.values()].every(({ awaited }) => !awaited.has(FRAME.exit))
    this.status = {
      idle: idle && isDone,
      quiet: quiet && isDone,
      ports: ports.filter(Number.isInteger).slice(0, MAX_PORTS),
      isPolled,
    }
    this.#onStatus(this.status)
  }

  /** One listener for each signal, however many processes it covers. */
  #endWith(signal: AbortSignal, id: number): void {
    const ids = this.#idsBySignal.get(signal) ?? []
    if (ids.push(id) > 1) return
    this.#idsBySignal.set(signal, ids)
    signal.addEventListener('abort', () => void this.#kill(ids), { once: true })
  }

  async #kill(ids: number[]): Promise<void> {
    if (!this.isAlive) return this.#gone
    const id = ++this.#count
    const answered = new Promise<void>(resolve => this.#replies.set(id, resolve))
    this.#holdHost()
    this.#channel.send(FRAME.kill, id, ids)
    if ((await within(END_MS, answered)) === TIMED_OUT) await this.close()
  }

  /** False if the sender should wait. */
  #sendInput(id: number, bytes: Buffer): boolean {
    let hasRoom = true
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      hasRoom = this.#channel.send(FRAME.stdin, id, bytes.subarray(at, at + PIECE_BYTES))
    }
    return hasRoom
  }

  #input(id: number): Writable {
    return new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        if (this.#sendInput(id, chunk)) done()
        else this.#channel.whenDrained(done)
      },
      final: done => {
        this.#channel.send(FRAME.stdin, id)
        done()
      },
    })
  }

  #output(id: number): Readable {
    return new Readable({
      highWaterMark: PIECE_BYTES,
      read: () => {
        const remote = this.#remotes.get(id)
        if (!remote?.isHeld) return
        remote.isHeld = false
        this.#channel.send(FRAME.resume, id)
      },
    })
  }

  #hear({ type, id, body }: Frame): void {
    if (type === FRAME.ready || type === FRAME.killed) {
      this.#replies.get(id)?.()
      this.#replies.delete(id)
      return
    }
    if (type === FRAME.status) this.#takeStatus(JSON.parse(body.toString()))
    const remote = this.#remotes.get(id)
    // The Host may end what bears the mark, so it takes none but a sandbox's.
    if (type === FRAME.started && remote) remote.mark = MARK.exec(body.toString())?.[0]
    if (type === FRAME.started) remote?.started()
    else if (type === FRAME.failed) remote?.started(body.toString())
    if (!remote?.awaited.has(type)) return
    if (type === FRAME.exit) {
      const { code, signal, status }: ExitMessage = JSON.parse(body.toString())
      remote.awaited.delete(type)
      this.#takeStatus(status)
      remote.exited({ code, signal })
    } else {
      const stream = type === FRAME.stdout ? remote.stdout : remote.stderr
      if (body.length === 0) {
        remote.awaited.delete(type)
        stream.push(null)
      } else if (!stream.push(body) && !remote.isHeld) {
        remote.isHeld = true
        this.#channel.send(FRAME.pause, id)
      }
    }
    if (remote.awaited.size === 0) this.#remotes.delete(id)
  }

  #bury(): void {
    this.isAlive = false
    this.status = EMPTY
    for (const remote of this.#remotes.values()) {
      // It may have run though word of its start never came, so it counts as killed.
      remote.started()
      if (remote.awaited.has(FRAME.stdout)) remote.stdout.push(null)
      if (remote.awaited.has(FRAME.stderr)) remote.stderr.push(null)
      remote.exited(KILLED)
    }
    this.#remotes.clear()
    for (const reply of this.#replies.values()) if (reply !== this.#replies.get(0)) reply()
  }
}
