import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface EventData {
    /** The shell left, or is back in, the state of a fresh one. A resumed session starts fresh, and the model is told. */
    'shell.state': { fresh: boolean }
    /** @experimental A job has started or ended. `lastId` is the highest id so far. */
    'shell.jobs': { running: { id: number; label: string }[]; lastId: number }
  }
}
