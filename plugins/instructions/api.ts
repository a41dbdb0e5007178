import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface SessionSettings {
    /** @experimental The user's own addition to the system prompt. */
    appendSystemPrompt?: string
  }
}
