import type {} from '../../host/api.ts'

/** @experimental What dscode has no use for in a file that was written for another agent. */
export interface UnusedParts {
  /** Absolute. */
  file: string
  /** Each as the file names it, such as `permissions.allow`, perhaps with a few words on why. */
  parts: string[]
}

/** @experimental It may change in a later release. */
export interface Unused {
  /** Call it whenever a file is read. The user hears of each part once, however many runs read it. */
  note(unused: UnusedParts): void
  /** All that this process has noted. */
  list(): UnusedParts[]
  /** All that any run has noted of a file. */
  recall?(file: string): string[]
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    unused: Unused
  }
}
