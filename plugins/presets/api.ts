import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface SessionSettings {
    /** The name of an agent preset. */
    agent?: string
  }
}
