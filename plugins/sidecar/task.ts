import type { Effort, ProfileName } from './profiles.ts'

/** Stored, and printed by `--json`. */
export interface Task {
  name: string
  project: string
  state: 'running' | 'idle' | 'failed' | 'timed-out' | 'interrupted'
  profile: ProfileName
  connection: string
  model: string
  effort: Effort
  access: 'read-only' | 'workspace-write'
  /** The bridge of the latest turn. */
  bridge: string
  /** Codex's name for the conversation. Absent until Codex has begun one. */
  threadId?: string
  answer?: string
  error?: string
  updatedAt: number
}
