import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import type { Server } from 'node:net'
import { basename, dirname, join } from 'node:path'

/** The longest address that both Linux and macOS take. */
const MAX_ADDRESS_BYTES = 103

export function hostSocketPath(home: string, hostId: string): string {
  return join(home, 'run', `${hostId}.sock`)
}

/** Calls `use`, which must bind or connect at once, with an address for a socket at a path of any length. */
export function withSocketAddress<T>(path: string, use: (address: string) => T): T {
  if (Buffer.byteLength(path) <= MAX_ADDRESS_BYTES) return use(path)
  const cwd = process.cwd()
  process.chdir(dirname(path))
  try {
    return use(`./${basename(path)}`)
  } finally {
    process.chdir(cwd)
  }
}

/** Listens on a socket that only its owner can reach. */
export async function listenPrivately(server: Server, path: string): Promise<void> {
  withSocketAddress(path, address => server.listen({ path: address, exclusive: true }))
  await once(server, 'listening')
  chmodSync(path, 0o600)
}
