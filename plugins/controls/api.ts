import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface EventData {
    /** @experimental A command of the user's own has begun or ended. These run now, unless their Host has died. */
    'run.commands': { running: string[] }
  }
}
