import type {} from '../sessions/api.ts'

declare module '../sessions/api.ts' {
  interface SessionSettings {
    /** @experimental A model that changed code and ran nothing afterwards is asked once to check its work. */
    verify?: boolean
  }
}
