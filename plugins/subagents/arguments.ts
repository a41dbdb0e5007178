import type { Effort } from '../models/api.ts'

export const SPAWN = 'spawn_agent'
export const MANAGE = 'agents'

export interface SpawnArgs {
  name: string
  task: string
  model?: string
  effort?: Effort
  preset?: string
  fork?: boolean
  worktree?: boolean
  program?: string
}

export interface ManageArgs {
  action: 'wait' | 'message' | 'list' | 'stop' | 'apply'
  name?: string
  text?: string
}
