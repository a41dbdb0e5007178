import type { Work } from '../engine/cli.ts'
import { ceilingFlags } from './flags.ts'

export const work: Work<typeof ceilingFlags> = {
  flags: ceilingFlags,
  rows: ['history', 'trust', 'secrets', 'processes', 'models', 'sandbox', 'rewind'],
  prepare: async performance => (await import('./prepare.ts')).prepareWork(performance),
}
