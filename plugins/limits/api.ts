import type { Undo } from '../../host/api.ts'
import type { Turn } from '../agent/api.ts'
import type { Usage } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'

/** @experimental How much of one limit is used, in seconds, replies, US dollars or tokens. */
export interface Gauge {
  kind: 'time' | 'steps' | 'cost' | 'tokens'
  used: number
  limit: number
}

export interface Limits {
  /** All that a session and its children have used, for any purpose. */
  spent(sessionId: string): Usage
  /** The cost or token limit that forbids another request, as a sentence for the user. Without a session, the daily one. */
  reached(session?: Session): string | undefined
  /** @experimental Every limit that binds a turn. */
  gauges?(turn: Turn): Gauge[]
  /** @experimental Declares that the caller will stop this Host's work so many seconds from now. */
  addDeadline?(deadline: { seconds: number }): Undo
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
