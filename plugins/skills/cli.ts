import type { Command } from '../../cli/api.ts'
import { sessionFlags } from '../../lib/define-command.ts'

export const skillsCommands: Command[] = []

export const skillsFlags = sessionFlags({ title: 'Skills', flags: {}, apply: () => ({}) })
