import type { HostService, Services } from '../../host/api.ts'

export const ACTOR = 'plugin:attempts'

export interface Dependencies
  extends Pick<Services, 'agent' | 'permissions' | 'processes' | 'secrets' | 'tools' | 'transactions'>,
    Partial<Pick<Services, 'history' | 'limits'>> {
  host: HostService
  goals: Required<Services['goals']>
}
