import type { Command } from '../../cli/api.ts'

export const webCommands: Command[] = []
