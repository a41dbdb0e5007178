import { sessionFlags } from '../../lib/define-command.ts'

export const presetsFlags = sessionFlags({ title: 'Presets', flags: {}, apply: () => ({}) })
