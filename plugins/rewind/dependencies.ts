import type { HostService, Services } from '../../host/api.ts'
import type { Permissions } from '../permissions/api.ts'

export const ACTOR = 'plugin:rewind'

export interface Dependencies extends Pick<Services, 'agent' | 'processes' | 'sessions' | 'secrets' | 'transactions'> {
  host: HostService
  permissions?: Permissions
  config: {
    maxFileBytes: number
    maxTotalBytes: number
    timeoutSeconds: number
    maxAgeDays: number
    maxStoredBytes: number
  }
}
