import type { HostService, Services } from '../../host/api.ts'
import type { ChildRecords } from './child-records.ts'
import type { Config } from './config.ts'

export const ACTOR = 'plugin:subagents'

/** What the modules that load on first use are given. */
export interface Dependencies
  extends Pick<
    Services,
    'agent' | 'models' | 'permissions' | 'processes' | 'secrets' | 'sessions' | 'tools' | 'transactions'
  > {
  host: HostService
  history?: Services['history']
  config: Config
  records: ChildRecords
}
