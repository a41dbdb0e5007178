// Keeps the queue's database from the jobs: whoever reaches it could read every job's work, and write new ones.
import { lookup } from 'node:dns/promises'
import { isAbsolute } from 'node:path'
import { usageError } from '../../../lib/errors.ts'
import { realOrGiven } from '../../../lib/real-path.ts'
import type { JobOptions } from '../api.ts'

const OWN_VARIABLE = /^(DSCODE_QUEUE_.*|PG[A-Z]+(_TIMEOUT)?)$/
const FILE_VARIABLES = ['PGPASSFILE', 'PGSERVICEFILE', 'PGSSLKEY']
/** A shorter one may be an ordinary word, such as `postgres`, and masking that would wreck a patch. */
const SHORTEST_TELLING_PASSWORD = 12
const LOOPBACK = /^(127\.|::1?$|::ffff:127\.|0\.0\.0\.0$)/

export interface Database {
  /** Its host's name, unless it is reached by a Unix socket. */
  host?: string
  port: number
  /** Texts that give access to it. */
  secrets: string[]
  /** Paths that do. */
  files: string[]
}

export function databaseAt(url: string): Database {
  const { env } = process
  // With a socket, the host may be missing after the user's name, which `URL` refuses.
  const { hostname, port, password, searchParams: query } = new URL(url.replace(/@(?=\/)/, '@localhost'))
  const host = query.get('host') || decodeURIComponent(hostname).replace(/^\[|\]$/g, '') || env.PGHOST || 'localhost'
  const passwords = [
    password,
    new URLSearchParams(`p=${password.replaceAll('+', '%2B')}`).get('p'),
    query.get('password'),
    env.PGPASSWORD,
  ]
  const number = Number(query.get('port') || port || env.PGPORT || 5432)
  const files = [
    query.get('sslkey'),
    ...FILE_VARIABLES.map(name => env[name]),
    isAbsolute(host) && `${host}/.s.PGSQL.${number}`,
  ]
  return {
    host: isAbsolute(host) ? undefined : host,
    port: number,
    secrets: [url, ...passwords.flatMap(text => (text && text.length >= SHORTEST_TELLING_PASSWORD ? text : []))],
    files: files.flatMap(file => (file ? realOrGiven(file) : [])),
  }
}

export function environmentWithout({ secrets }: Database): Record<string, string> {
  const kept = Object.entries(process.env).filter(
    ([name, value = '']) => !OWN_VARIABLE.test(name) && !secrets.some(secret => value.includes(secret)),
  )
  return Object.fromEntries(kept) as Record<string, string>
}

/** Throws if the worker's own flags would lead a job to the database. */
export async function requireOutOfReach(database: Database, grants: JobOptions): Promise<void> {
  const { allowPorts = [], allowPrivateHosts = [], passEnv = [] } = grants
  const refuse = (flag: string): never => {
    throw usageError(`${flag} would give jobs the queue's database.`, 'Leave it out, or move the database.')
  }
  const kept = environmentWithout(database)
  for (const name of passEnv) {
    if (OWN_VARIABLE.test(name) || (name in process.env && !(name in kept))) refuse(`--pass-env ${name}`)
  }
  if (allowPorts.length + allowPrivateHosts.length === 0) return
  const addresses = await addressesOf(database.host ?? 'localhost')
  if (allowPorts.includes(database.port) && addresses.includes('loopback')) refuse(`--allow-port ${database.port}`)
  // A host is granted with all its ports.
  for (const host of allowPrivateHosts) {
    if ((await addressesOf(host)).some(address => addresses.includes(address))) refuse(`--allow-private-host ${host}`)
  }
}

async function addressesOf(host: string): Promise<string[]> {
  const found = await lookup(host.trim().replace(/^\[|\]$/g, ''), { all: true }).catch(() => [])
  return found.map(({ address }) => (LOOPBACK.test(address) ? 'loopback' : address))
}
