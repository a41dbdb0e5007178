import type { HostService } from '../../host/api.ts'
import type { Packages } from '../packages/api.ts'
import type { TextReview, Trust } from '../trust/api.ts'
import type { Unused } from '../unused/api.ts'
import type { Switches } from './switches.ts'

export interface Dependencies {
  host: HostService
  trust: Trust
  textReview: TextReview | undefined
  unused?: Unused | undefined
  switches: Switches
  packages: Packages | undefined
}
