import type {} from '../sessions/api.ts'

/** A place in a file. Both numbers start at 1. */
export interface Position {
  line: number
  column: number
}

/** What the model knows of a file, from reading or writing it. */
export interface SeenFile {
  /** Its real path. */
  path: string
  /** The SHA-256 of its bytes at that moment. */
  hash: string
  /** Where the part that the model has not read begins, if there is one. */
  unread?: Position
}

declare module '../sessions/api.ts' {
  interface EventData {
    'file.seen': SeenFile
  }
}
