import type { HostService, Services } from '../../host/api.ts'
import type { Config } from './config.ts'
import type { Roster } from './roster.ts'

export const ACTOR = 'plugin:subagents'

/** What the parts that load on first use are given. */
export interface Parts
  extends Pick<
    Services,
    'agent' | 'history' | 'models' | 'permissions' | 'processes' | 'secrets' | 'sessions' | 'tools' | 'transactions'
  > {
  host: HostService
  config: Config
  roster: Roster
}
