import { sessionFlags } from '../../lib/define-command.ts'

export const imagesFlags = sessionFlags({ title: 'Images', flags: {}, apply: () => ({}) })
