import { sessionFlags } from '../../lib/define-command.ts'

export const limitsFlags = sessionFlags({ title: 'Limits', flags: {}, apply: () => ({}) })
