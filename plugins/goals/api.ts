import type {} from '../agent/api.ts'

export interface Goal {
  objective: string
  status: 'active' | 'complete' | 'blocked' | 'paused' | 'budget_limited'
  /** Why it has that status. */
  reason?: string
  testCommand?: string
  turns: number
  maxTurns?: number
  tokensUsed: number
  tokenBudget?: number
}

declare module '../agent/api.ts' {
  interface SessionFacts {
    goal?: Goal
  }
}
