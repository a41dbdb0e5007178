// Which Host is the service. The claim of one that has ended counts for nothing, so nobody needs to clear it.
import { DscodeError } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import type { ServiceStatus } from './api.ts'

/** The exit code of a second service, which a service manager must not take for a crash. */
export const ALREADY_RUNNING = 3

const migrations = [
  `CREATE TABLE service_claim (
    host_id TEXT NOT NULL, pid INTEGER NOT NULL, started_at INTEGER NOT NULL, patches TEXT NOT NULL
  ) STRICT`,
]

interface Claim {
  hostId: string
  pid: number
  startedAt: number
  patches: string
}

export function livingClaim(store: Store): Claim | undefined {
  store.migrate({ owner: 'service', migrations })
  const claim = store
    .sql<Claim>('SELECT host_id AS hostId, pid, started_at AS startedAt, patches FROM service_claim')
    .get()
  return claim && store.isHostAlive(claim.hostId) ? claim : undefined
}

export function status(store: Store): ServiceStatus {
  const claim = livingClaim(store)
  if (!claim) return { running: false }
  return { running: true, pid: claim.pid, startedAt: claim.startedAt, patches: JSON.parse(claim.patches) }
}

export function takeClaim(store: Store, patches: readonly string[]): void {
  store.transaction(() => {
    const other = livingClaim(store)
    if (other) {
      const message = `The service is already running, as process ${other.pid}.`
      const hint = 'Run "dscode service stop" first.'
      throw new DscodeError('SERVICE_RUNNING', { message, hint, exitCode: ALREADY_RUNNING })
    }
    store.sql('DELETE FROM service_claim').run()
    store
      .sql('INSERT INTO service_claim VALUES (?, ?, ?, ?)')
      .run(store.hostId, process.pid, Date.now(), JSON.stringify(patches))
  })
}
