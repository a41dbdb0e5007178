// Runs inside a sandbox, starts its commands, and ends them all when the Host's socket on descriptor 3 closes.
import { Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import { codeOf } from '../../../lib/errors.ts'
import { Channel, type ExitMessage, FRAME, type Frame, type StartMessage, type Status } from './channel.ts'
import { type Child, Children, SEES_ONLY_ITS_OWN } from './children.ts'
import { connectToLoopback, listeningPorts, socketName, startRelay } from './relay.ts'

const POLL_MS = 250

const [folder = '/', ...ports] = process.argv.slice(2)
// So that `pkill node` in a command misses it.
process.title = 'dscode-sandbox'
// On SIGUSR1, Node would open its debugger to the commands.
for (const signal of ['SIGUSR1', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {})
// A socket's path may be only about 100 bytes long, so they are named from here.
process.chdir(folder)

const children = new Children()
/** The streams of each process and connection. */
const open = new Map<number, { input?: Writable | null; outputs: Readable[]; end?(): void }>()
let polling: NodeJS.Timeout | undefined
/** The ports that were open at the last look, whether a poll's or an exit's. */
let lastPorts: number[] = []
/** Kept for good, since any command may have left something behind. */
const marks = new Map<number, string>()
/** The processes whose output the Host cannot take just now. */
const held = new Set<number>()
const socket = new Socket({ fd: 3 })
const channel = new Channel(socket, hear)
/** Frames are handled in order, so that input never overtakes the start of its process. */
let handled: Promise<unknown> = Promise.all([children.ready, ...ports.map(Number).map(relay)]).then(() =>
  channel.send(FRAME.ready, 0),
)

socket.on('close', async () => {
  await handled
  if (!children.isIdle()) await children.end()
  process.exit(0)
})

async function relay(port: number): Promise<void> {
  const to = { path: socketName(port) }
  await startRelay({ from: { host: '127.0.0.1', port }, to })
  // The machine may have no IPv6.
  await startRelay({ from: { host: '::1', port }, to }).catch(() => {})
}

function status(): Status {
  const idle = children.isIdle()
  const listening = idle || !SEES_ONLY_ITS_OWN ? [] : listeningPorts()
  lastPorts = listening.filter(port => !ports.includes(String(port)))
  return { idle, quiet: idle || children.isQuiet(), ports: lastPorts }
}

/** While a process runs, tells the Host of each change. A port counts once it has stayed open for two looks. */
function poll(): void {
  let sent = ''
  polling ??= setInterval(() => {
    const earlier = lastPorts
    const now = status()
    const lasting = { ...now, ports: now.ports.filter(port => earlier.includes(port)), isPolled: true }
    if (JSON.stringify(lasting) !== sent) channel.send(FRAME.status, 0, lasting)
    sent = JSON.stringify(lasting)
    if (now.quiet) stopPolling()
  }, POLL_MS).unref()
}

function stopPolling(): void {
  clearInterval(polling)
  polling = undefined
}

function hear(frame: Frame): void {
  handled = handled.then(() => handle(frame))
}

async function handle({ type, id, body }: Frame): Promise<void> {
  const { input, outputs = [] } = open.get(id) ?? {}
  if (type === FRAME.start) await start(id, JSON.parse(body.toString()))
  else if (type === FRAME.connect) await connect(id, JSON.parse(body.toString()).port)
  else if (type === FRAME.stdin && body.length > 0) input?.write(body)
  else if (type === FRAME.stdin) input?.end()
  else if (type === FRAME.pause) held.add(id)
  else if (type === FRAME.resume) {
    held.delete(id)
    for (const output of outputs) output.resume()
  } else if (type === FRAME.kill) {
    const ids: number[] = JSON.parse(body.toString())
    for (const each of ids) open.get(each)?.end?.()
    const ending = children.end(new Set(ids.flatMap(each => marks.get(each) ?? [])))
    void ending.then(() => channel.send(FRAME.killed, id))
  }
}

async function start(id: number, message: StartMessage): Promise<void> {
  let child: Child
  try {
    child = await children.start(message)
  } catch (error) {
    channel.send(FRAME.failed, id, Buffer.from(codeOf(error) ?? String(error)))
    poll()
    return
  }
  open.set(id, { input: child.process.stdin, outputs: [child.stdout, child.stderr] })
  poll()
  marks.set(id, child.mark)
  channel.send(FRAME.started, id, Buffer.from(`${children.variable}=${child.mark}`))
  const isHeld = (): boolean => held.has(id)
  channel.forward(child.stdout, { type: FRAME.stdout, id, isHeld })
  channel.forward(child.stderr, { type: FRAME.stderr, id, isHeld })
  const exited = new Promise<void>(resolve => {
    child.process.once('exit', (code, signal) => {
      const now = status()
      if (now.quiet) stopPolling()
      channel.send(FRAME.exit, id, { code, signal, status: now } satisfies ExitMessage)
      resolve()
    })
  })
  const closed = [child.stdout, child.stderr].map(stream => new Promise(resolve => stream.once('close', resolve)))
  void Promise.all([exited, ...closed]).then(() => {
    open.delete(id)
    if (message.waitsForStdin) setImmediate(() => void children.prepare(message))
  })
}

async function connect(id: number, port: number): Promise<void> {
  const connection = await connectToLoopback(port).catch(() => undefined)
  if (!connection) return void channel.send(FRAME.failed, id, Buffer.from('ECONNREFUSED'))
  open.set(id, { input: connection, outputs: [connection], end: () => connection.destroy() })
  channel.send(FRAME.started, id)
  channel.forward(connection, { type: FRAME.stdout, id, isHeld: () => held.has(id) })
  connection.once('close', () => open.delete(id))
}
