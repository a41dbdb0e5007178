import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface EventData {
    /** The shell left, or is back in, the state that a fresh one has. The state itself may hold secrets, and is not stored. */
    'shell.state': { fresh: boolean }
  }
}
