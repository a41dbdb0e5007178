import type { Command } from '../../cli/api.ts'

export const toolsCommands: Command[] = []
