import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface EventData {
    /** The shell left, or is back in, the state of a fresh one. A resumed session starts fresh, and the model is told. */
    'shell.state': { fresh: boolean }
  }
}
