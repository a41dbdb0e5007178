import type { AdminContext, Flags } from '../../kit/command-api.ts'
import type { Finding } from './api.ts'

export type { Finding }

export interface CheckContext extends Pick<AdminContext<Flags, never>, 'host' | 'start' | 'withUsersPlugins'> {
  /** The user allows requests to a provider. */
  online: boolean
}

/** One file in checks/ each, listed in diagnose.ts. A throw becomes an error, with a DscodeError's hint as its fix. */
export type Check = (context: CheckContext) => Promise<Finding[]>
