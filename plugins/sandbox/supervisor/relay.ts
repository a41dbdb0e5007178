import { once } from 'node:events'
import { connect, createServer, type ListenOptions, type NetConnectOpts } from 'node:net'

/** Joins each connection to `from` with a new one to `to`. Returns what stops it. */
export async function startRelay({ from, to }: { from: ListenOptions; to: NetConnectOpts }): Promise<() => void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, near => {
    const far = connect({ ...to, allowHalfOpen: true })
    near.on('error', () => far.destroy())
    far.on('error', () => near.destroy())
    near.pipe(far).pipe(near)
  })
  await once(server.listen(from), 'listening')
  return () => void server.close()
}

/** The Unix socket through which a port of the sandbox's loopback is relayed. */
export function socketName(port: number): string {
  return `port-${port}.sock`
}
