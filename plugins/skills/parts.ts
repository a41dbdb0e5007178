import type { HostService } from '../../host/api.ts'
import type { Packages } from '../packages/api.ts'
import type { Trust } from '../trust/api.ts'
import type { Switches } from './switches.ts'

export interface Parts {
  host: HostService
  trust: Trust
  switches: Switches
  packages: Packages | undefined
}
