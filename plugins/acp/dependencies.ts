import type { HostService } from '../../host/api.ts'
import type { History } from '../history/api.ts'
import type { Hosts } from '../hosts/api.ts'
import type { Sessions, SettingChanges } from '../sessions/api.ts'
import type { Trust } from '../trust/api.ts'

/** What the command line asks of every session. */
export interface Launch {
  settings?: SettingChanges
  overrides?: SettingChanges
  hostFlags: string[]
}

export interface Dependencies {
  host: HostService
  hosts: Hosts
  sessions: Sessions
  trust: Trust
  history?: History
  launch: Launch
}
