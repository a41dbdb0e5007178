import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'

const DEBIAN_FOLDER = '/usr/lib/postgresql'
const PASSWORD = 'pg-secret-4f1c9a'

export interface Postgres {
  url: string
  port: number
  password: string
  start(): Promise<void>
  /** `immediate` is a crash. */
  stop(mode?: 'fast' | 'immediate'): Promise<void>
  restart(): Promise<void>
  remove(): Promise<void>
}

/** Debian keeps the server's programs off the PATH. */
export function postgresProgram(name: string): string {
  const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER).sort((a, b) => Number(b) - Number(a)) : []
  return versions.map(version => join(DEBIAN_FOLDER, version, 'bin', name)).find(existsSync) ?? name
}

/** PostgreSQL refuses to run as root. */
function owner(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined
  const idOf = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }))
  return { uid: idOf('-u'), gid: idOf('-g') }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

/** A PostgreSQL on loopback, in a temporary folder, for tests and the benchmark. */
export async function launchPostgres({ isDurable = false } = {}): Promise<Postgres> {
  const folder = mkdtempSync(join(tmpdir(), 'dscode-postgres-'))
  const user = owner()
  if (user) chownSync(folder, user.uid, user.gid)
  const run = async (name: string, ...args: string[]): Promise<void> => {
    const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, PGDATA: join(folder, 'data') } }
    await promisify(execFile)(postgresProgram(name), args, options)
  }
  writeFileSync(join(folder, 'password'), PASSWORD)
  await run('initdb', '--username=dscode', '--pwfile=password', '--auth=scram-sha-256', '--encoding=UTF8', '--no-sync')
  const port = await freePort()
  const settings = `-p ${port} -h 127.0.0.1 -k '' -c fsync=${isDurable ? 'on' : 'off'}`
  const start = (): Promise<void> => run('pg_ctl', 'start', '--log=log', '-o', settings)
  const stop = (mode = 'fast'): Promise<void> => run('pg_ctl', 'stop', `--mode=${mode}`)
  await start()
  return {
    url: `postgres://dscode:${PASSWORD}@127.0.0.1:${port}/postgres`,
    port,
    password: PASSWORD,
    start,
    stop,
    restart: () => stop().then(start),
    async remove() {
      if (existsSync(join(folder, 'data/postmaster.pid'))) await stop('immediate')
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
