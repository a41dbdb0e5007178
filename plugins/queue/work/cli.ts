import type { SessionFlags } from '../../../kit/command-api.ts'
import type { Work } from '../engine/cli.ts'
import { ceilingFlags } from './flags.ts'

/** `rights` are the flags of a session's permissions, which check the form of the worker's own. */
export function jobWork({ rights }: { rights: SessionFlags }): Work<typeof ceilingFlags> {
  return {
    flags: ceilingFlags,
    rows: ['history', 'trust', 'secrets', 'processes', 'models', 'sandbox', 'rewind'],
    async prepare(performance) {
      rights.apply(performance.args)
      return (await import('./prepare.ts')).prepareWork(performance)
    },
  }
}
