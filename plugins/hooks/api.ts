import type {} from '../sessions/api.ts'

export type HookEvent =
  | 'PreToolUse'
  | 'PermissionRequest'
  | 'PostToolUse'
  | 'PostToolUseFailure'
  | 'UserPromptSubmit'
  | 'Stop'
  | 'SubagentStop'
  | 'SessionStart'
  | 'SubagentStart'
  | 'SessionEnd'
  | 'PreCompact'
  | 'PostCompact'
  | 'Notification'

declare module '../sessions/api.ts' {
  interface EventData {
    /** The actor of both is `hook:EVENT`. `source` is where the hook is configured. */
    'hook.started': { command: string; source: string; sandboxed: boolean; callId?: string }
    /** `started` is the sequence number of the event above, if it came to that. */
    'hook.finished': { started?: number; outcome: 'passed' | 'blocked' | 'asked' | 'failed'; reason?: string }
  }
}
