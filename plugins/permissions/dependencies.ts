import type { Approvals } from '../approvals/api.ts'
import type { Models } from '../models/api.ts'
import type { Processes } from '../processes/api.ts'
import type { Permissions } from './api.ts'
import type { Config } from './config.ts'
import type { Grants } from './grants.ts'
import type { Rights } from './rights.ts'

export const ACTOR = 'plugin:permissions'

/** What the modules that load on first use are given. */
export interface Dependencies {
  permissions: Permissions
  rights: Rights
  grants: Grants
  config: Config
  approvals: Approvals
  models: Models
  processes: Processes
}
