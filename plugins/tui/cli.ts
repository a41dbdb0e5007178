import type { Command } from '../../cli/api.ts'
import { frontEnd } from '../../lib/define-command.ts'

export const tuiCommands: Command[] = [
  frontEnd({
    usage: '$0 [prompt]',
    describe: 'Work with the agent in this terminal',
    examples: ['dscode', 'dscode "why does the build fail?"', 'dscode --continue'],
    opensSession: true,
    alone: { rows: ['tui'], replaceable: true },
    rows: ({ words, session, hostFlags }) => ({ tui: { launch: { prompt: words.join(' '), session, hostFlags } } }),
  }),
]
