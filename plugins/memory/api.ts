import type { Notes } from './notes.ts'

declare module '../../host/api.ts' {
  interface Services {
    /** For the `dscode memory` commands. */
    memory: Notes
  }
}
