import type {} from '../../host/api.ts'
import type {} from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'

export interface QuestionOption {
  /** What the user sees, and what the answer holds. */
  label: string
  description?: string
}

/** @experimental */
export type UserQuestion = {
  title: string
  /** Plain text, shown below the title. */
  detail?: string
  /** The `values` if the user gives none. */
  fallback?: string[]
} & (
  | { kind: 'one' | 'several'; options: (string | QuestionOption)[] }
  | {
      kind: 'text'
      /** A text of any length for the user to edit: in their own editor, where the front end has one. */
      draft?: string
    }
)

/** A question as the log has it. */
export interface AskedQuestion {
  id: string
  /** The session that asks: this one, or a child of it. */
  sessionId: string
  kind: UserQuestion['kind']
  title: string
  detail?: string
  /** Empty for `text`. */
  options: QuestionOption[]
  draft?: string
}

/** @experimental */
export interface QuestionResult {
  /**
   * `dismissed`: the user declined. `unattended`: nobody is there to ask. `stopped`: the signal aborted, or the session
   * closed or lost its Host.
   */
  outcome: 'answered' | 'dismissed' | 'unattended' | 'stopped'
  /** The chosen labels, or the one text. Unless it was answered, the question's `fallback`, or else none. */
  values: string[]
}

/** @experimental It may change in a later release. */
export interface Questions {
  /** Waits for the first client's answer, even while none is connected. Throws only if the question is malformed. */
  ask(options: {
    session: Session
    question: UserQuestion
    signal?: AbortSignal
    /** A message that steers the turn stops it, so that the user may answer by simply writing. */
    yieldsToMessage?: boolean
  }): Promise<QuestionResult>
  /** Whether a person has joined the session in this run. They may have left, and are then waited for. */
  isAttended?(session: Session): boolean
}

declare module '../sessions/api.ts' {
  interface EventData {
    /** @experimental */
    'question.asked': AskedQuestion
    /** @experimental */
    'question.answered': QuestionResult & { id: string }
  }
}

declare module '../agent/api.ts' {
  interface SessionFacts {
    /** @experimental Those that wait for an answer, oldest first. */
    questions?: AskedQuestion[]
  }
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    questions: Questions
  }
}
