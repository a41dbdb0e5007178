import type {} from '../../host/api.ts'
import type { UnusedParts } from '../unused/api.ts'

/** @experimental A file or folder of another agent's that has no effect here. */
export interface PassedOverFile extends UnusedParts {
  /** Only where the file is meant to hold the agent back: how to make it do so. */
  fix?: string
}

/** @experimental It may change in a later release. */
export interface Import {
  /** Reads the user's files and those of the Host's workspace afresh. */
  passedOver(): Promise<PassedOverFile[]>
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    import: Import
  }
}
