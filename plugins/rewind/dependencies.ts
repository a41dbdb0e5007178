import type { HostService, Services } from '../../host/api.ts'
import type { Permissions } from '../permissions/api.ts'

export const ACTOR = 'plugin:rewind'

/** All that it takes to read and remove snapshots. */
export interface Dependencies extends Pick<Services, 'processes' | 'sessions' | 'secrets'> {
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

/** In a Host that runs sessions. */
export type AgentDependencies = Dependencies & Pick<Services, 'agent' | 'tools' | 'commands' | 'transactions'>
