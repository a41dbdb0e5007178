import type { HostService, Services } from '../../host/api.ts'
import type { Actor, Session } from '../sessions/api.ts'
import type { Tool } from '../tools/api.ts'

export const ACTOR: Actor = 'plugin:review'
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const

export interface Dependencies
  extends Pick<Services, 'agent' | 'models' | 'processes' | 'secrets'>,
    Partial<Pick<Services, 'permissions'>> {
  host: HostService
  /** The sessions that are reviewing, each with the tool that takes its findings. */
  reviewers: WeakMap<Session, Tool>
}
