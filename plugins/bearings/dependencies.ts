import type { HostService, Services } from '../../host/api.ts'

export interface Dependencies extends Pick<Services, 'processes'>, Partial<Pick<Services, 'permissions' | 'sandbox'>> {
  host: HostService
  /** How long git may hold up the first request. */
  waitMs: number
}
