import type { SessionLog } from '../sessions/api.ts'

/** @experimental It may change in a later release. */
export interface PlanMode {
  /** Whether a session ended with a plan that nobody was there to approve. A resume outside plan mode carries it out. */
  hasWaitingPlan(log: SessionLog): boolean
}

declare module '../sessions/api.ts' {
  interface SessionSettings {
    /** @experimental Plan mode: nothing in the workspace can change, by this session or its children. */
    plan?: boolean
  }
  interface EventData {
    /** @experimental The last answer is a plan, and nobody was there to approve it. */
    'plan.waiting': Record<string, never>
  }
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    planMode: PlanMode
  }
}
