import { sessionFlags } from '../../lib/define-command.ts'

export const compactionFlags = sessionFlags({ title: 'Compaction', flags: {}, apply: () => ({}) })
