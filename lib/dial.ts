import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import { connect, isIP, type LookupFunction, type Socket } from 'node:net'
import { isPrivateHost, usableAddresses } from './address.ts'
import { DscodeError } from './errors.ts'

export interface Target {
  host: string
  port: number
}

export interface Resolution {
  addresses: string[]
  /** By default, the port that was asked for. */
  port?: number
  /** The resolver vouches for these addresses: they may be private, and are reached without the user's proxy. */
  trusted?: boolean
}

/** Called only once a host is granted. Undefined leaves the host to the system's DNS. */
export type Resolve = (target: Target) => Resolution | undefined | Promise<Resolution | undefined>

export const PRIVATE_ADDRESS = 'private-address'

export interface Route extends Target {
  resolve?: Resolve | undefined
  /** The user has allowed this host to have a private address. */
  isMirror?: boolean | undefined
  signal: AbortSignal
}

/**
 * Finds the addresses to connect to, and refuses a host that has a private one. Undefined means that the user's own
 * proxy takes it from here: behind one, the local DNS often knows no public name.
 */
export async function locate(route: Route, { proxied }: { proxied: boolean }): Promise<Resolution | undefined> {
  const { host, port, resolve, isMirror } = route
  const given = await resolve?.({ host, port })
  if (given?.trusted) return given
  if (!isMirror && isPrivateHost(host)) throw privateAddress(host)
  const found = given ?? { addresses: await addressesOf(host, proxied) }
  const addresses = usableAddresses(host, found.addresses, { isMirror })
  if (!addresses) throw privateAddress(host)
  if (proxied) return undefined
  if (addresses.length === 0) throw new DscodeError('no-address', { message: `${host} has no address.` })
  return { ...found, addresses }
}

async function addressesOf(host: string, mayFail: boolean): Promise<string[]> {
  try {
    return (await lookup(host, { all: true })).map(({ address }) => address)
  } catch (error) {
    if (mayFail) return []
    throw error
  }
}

function privateAddress(host: string): DscodeError {
  const hint = `If it is a mirror of yours, and not link-local, --allow-private-host ${host} admits it.`
  return new DscodeError(PRIVATE_ADDRESS, { message: `${host} is, or leads to, a private address.`, hint })
}

/** Connects to the very addresses that were checked, so a second DNS answer can change nothing. */
export async function dial({ port, signal }: Route, resolution: Resolution): Promise<Socket> {
  const all = resolution.addresses.map(address => ({ address, family: isIP(address) }))
  const pinned: LookupFunction = (_host, _options, done) => process.nextTick(done, null, all)
  signal.throwIfAborted()
  // Node tries the addresses in turn only when it is given a name to look up.
  const options = { host: 'pinned.invalid', lookup: pinned, autoSelectFamily: true, noDelay: true }
  const socket = connect({ ...options, port: resolution.port ?? port, signal })
  await once(socket, 'connect')
  return socket
}
