import type { Usage } from '../models/api.ts'
import type {} from '../sessions/api.ts'

export interface Limits {
  /** All that a session and its children have used, for any purpose. */
  spent(sessionId: string): Usage
}

declare module '../sessions/api.ts' {
  interface SessionSettings {
    maxSteps?: number
    /** US dollars. */
    maxCost?: number
    tokenBudget?: number
  }
}

declare module '../agent/api.ts' {
  interface SessionFacts {
    usage?: Usage
  }
}

declare module '../../host/api.ts' {
  interface Services {
    limits: Limits
  }
}
