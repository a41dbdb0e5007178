import type { HostService, Services } from '../../host/api.ts'
import type {} from '../config/api.ts'
import type {} from '../history/api.ts'
import type {} from '../hosts/api.ts'
import type {} from '../providers/api.ts'
import type {} from '../trust/api.ts'

export type TuiServices = { host: HostService } & Pick<Services, 'hosts' | 'sessions'> &
  Partial<Pick<Services, 'history' | 'trust' | 'providers' | 'config'>>
