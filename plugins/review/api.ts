import type { Session } from '../sessions/api.ts'

export type Severity = 'critical' | 'high' | 'medium' | 'low'

/** @experimental */
export interface Finding {
  /** From the workspace. Null if there is no such file. */
  file: string | null
  /** Null if the file has no such line. */
  line: number | null
  severity: Severity
  reason: string
  /** Both the file and the line exist. */
  located: boolean
  /** The place that the model named, if it is not `located`. */
  claimed?: string
}

/** @experimental With neither `base` nor `commit`, the uncommitted work. */
export interface ReviewRequest {
  /** All since the branch left this one, committed or not. */
  base?: string | undefined
  commit?: string | undefined
  /** The user's own words on what to look for. */
  focus?: string | undefined
}

/** @experimental */
export interface Review {
  /** What was reviewed, in words. */
  subject: string
  /** Where the workspace lies in its repository: empty, or a path that ends in a slash. */
  prefix: string
  files: string[]
  /** Changed files that the model was not shown. */
  skipped: { file: string; why: string }[]
  /** How many pieces the diff was split into. */
  parts: number
  /** The worst first. */
  findings: Finding[]
  /** Why some parts were not reviewed. The findings of the others stand. */
  problem?: string
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    codeReview: {
      /** In children of the session, which pays for them. They see nothing of its conversation. */
      run(options: ReviewRequest & { session: Session; signal: AbortSignal }): Promise<Review>
    }
  }
}
