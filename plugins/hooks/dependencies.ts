import type { HostService, Services } from '../../host/api.ts'
import type {} from '../agent/api.ts'
import type {} from '../compaction/api.ts'
import type {} from '../packages/api.ts'
import type {} from '../permissions/api.ts'
import type {} from '../processes/api.ts'
import type {} from '../questions/api.ts'
import type {} from '../secrets/api.ts'
import type {} from '../tools/api.ts'
import type {} from '../trust/api.ts'
import type {} from '../unused/api.ts'

export type Dependencies = { host: HostService } & Pick<
  Services,
  'trust' | 'secrets' | 'processes' | 'approvals' | 'tools' | 'agent'
> &
  Partial<Pick<Services, 'permissions' | 'compaction' | 'questions' | 'unused'>>

export interface Config {
  hooks?: Record<string, unknown>
  unsandboxedProjects: string[]
  idleSeconds: number
}
