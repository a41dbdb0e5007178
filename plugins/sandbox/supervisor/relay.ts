import { once } from 'node:events'
import { connect, createServer, type ListenOptions, type NetConnectOpts, type Socket } from 'node:net'
import { textOrNothing } from '../../../lib/peek.ts'

/** Joins each connection to `from` with a new one to `to`. Returns what stops it. */
export async function startRelay({ from, to }: { from: ListenOptions; to: NetConnectOpts }): Promise<() => void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, near => {
    const far = connect({ ...to, allowHalfOpen: true })
    near.on('error', () => far.destroy())
    far.on('error', () => near.destroy())
    near.pipe(far).pipe(near)
  })
  await once(server.listen(from).unref(), 'listening')
  return () => void server.close()
}

/** The Unix socket through which a port of the sandbox's loopback is relayed. */
export function socketName(port: number): string {
  return `port-${port}.sock`
}

const LISTENING = /^ *\d+: [\dA-F]+:([\dA-F]{4}) \S+ 0A /gm

/** The TCP ports that anything in this network namespace listens on. Linux only. */
export function listeningPorts(): number[] {
  const table = ['tcp', 'tcp6'].map(name => textOrNothing(`/proc/net/${name}`)).join('')
  return [...new Set([...table.matchAll(LISTENING)].map(([, port = '']) => Number.parseInt(port, 16)))].sort(
    (a, b) => a - b,
  )
}

/** A server may listen on either of the loopback's two addresses. */
export async function connectToLoopback(port: number): Promise<Socket> {
  const open = async (host: string): Promise<Socket> => {
    const socket = connect({ host, port, allowHalfOpen: true, noDelay: true })
    await once(socket, 'connect')
    return socket.on('error', () => {})
  }
  return open('127.0.0.1').catch(() => open('::1'))
}
