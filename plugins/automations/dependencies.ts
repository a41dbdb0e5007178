import type { Backup } from '../backup/api.ts'
import type { History } from '../history/api.ts'
import type { Runner } from '../runner/api.ts'
import type { Service } from '../service/api.ts'
import type { Store } from '../store/api.ts'
import type { Trust } from '../trust/api.ts'

export interface Dependencies {
  store: Store
  trust: Pick<Trust, 'isTrusted'>
  runner?: Runner
  service?: Pick<Service, 'log'>
  history?: Pick<History, 'hold' | 'release' | 'usage' | 'get'>
  backup?: Pick<Backup, 'restoredAt'>
  config: { maxConcurrent: number; timeoutSeconds: number; dailyTokenBudget: number }
  /** The wall clock, which may jump either way. */
  now(): number
  /** Aborts when this Host stops. */
  signal: AbortSignal
  /** The runs that this Host is performing. */
  inProgress: Set<Promise<void>>
}
