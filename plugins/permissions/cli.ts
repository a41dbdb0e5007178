import { sessionFlags } from '../../lib/define-command.ts'

export const permissionsFlags = sessionFlags({ title: 'Permissions', flags: {}, apply: () => ({}) })
