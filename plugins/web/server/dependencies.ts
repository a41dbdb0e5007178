import type { HostService, Services } from '../../../host/api.ts'
import type {} from '../../automations/api.ts'
import type {} from '../../history/api.ts'
import type {} from '../../hosts/api.ts'
import type {} from '../../mcp/api.ts'
import type {} from '../../packages/api.ts'
import type {} from '../../providers/api.ts'
import type {} from '../../rewind/api.ts'
import type {} from '../../skills/api.ts'
import type {} from '../../trust/api.ts'

export type OptionalService = 'providers' | 'skills' | 'packages' | 'mcp' | 'automations'

export type Dependencies = { host: HostService } & Pick<Services, 'sessions' | 'hosts' | 'history' | 'trust'> &
  Partial<Pick<Services, OptionalService | 'rewind'>>
