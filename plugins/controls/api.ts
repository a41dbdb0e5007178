import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface LiveData {
    /** What the user's own command, started with `/run`, has just printed. */
    'run.output': { text: string }
  }
}
