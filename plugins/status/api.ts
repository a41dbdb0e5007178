import type { Undo } from '../../host/api.ts'
import type {} from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'

/** @experimental A short fact that front ends show beside the conversation, such as `tests: 3 failing`. */
export interface StatusField {
  label: string
  text: string
  /** Its colour. The text must say it too. */
  tone?: 'good' | 'warning' | 'bad'
  /** The text is shown by itself. */
  hidesLabel?: boolean
}

/** @experimental It may change in a later release. */
export interface Status {
  /** Declares a field. A resumed session shows its last text for as long as some plugin declares it. */
  add(field: Pick<StatusField, 'label' | 'hidesLabel'>): Undo
  /** Without a text, the field is hidden. Each change is an event, so don't set one for every line of output. */
  set(options: { session: Session; label: string; text?: string; tone?: StatusField['tone'] }): void
}

declare module '../sessions/api.ts' {
  interface EventData {
    /** @experimental Every field that is shown from here on. */
    'status.fields': { fields: StatusField[] }
  }
}

declare module '../agent/api.ts' {
  interface SessionFacts {
    /** @experimental In order of label. */
    status?: StatusField[]
  }
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    status: Status
  }
}
