import type {} from '../agent/api.ts'
import type {} from '../sessions/api.ts'

export interface PlanStep {
  step: string
  status: 'pending' | 'in_progress' | 'completed'
}

declare module '../sessions/api.ts' {
  interface EventData {
    plan: { steps: PlanStep[] }
  }
}

declare module '../agent/api.ts' {
  interface SessionFacts {
    plan?: PlanStep[]
  }
}
