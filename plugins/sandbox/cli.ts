import { sessionFlags } from '../../lib/define-command.ts'

export const sandboxFlags = sessionFlags({ title: 'Sandbox', flags: {}, apply: () => ({}) })
