import { resolve } from 'node:path'
import type { Command } from '../../kit/command-api.ts'
import { frontEnd } from '../../kit/define-command.ts'
import { worktreeFlags } from '../../lib/flags.ts'

export const tuiCommands: Command[] = [
  frontEnd({
    usage: '$0 [prompt]',
    describe: 'Work with the agent in this terminal',
    examples: ['dscode', 'dscode "why does the build fail?"', 'dscode --continue'],
    flags: {
      image: { type: 'string', array: true, describe: 'An image to attach to the first message; repeatable' },
      ...worktreeFlags,
    },
    opensSession: true,
    fillsScreen: true,
    alone: { rows: ['config', 'tui'], replaceable: true },
    rows: ({ args, words, session, hostFlags }) => {
      const images = args.image?.map(file => resolve(file))
      return { tui: { launch: { prompt: words.join(' '), images, session, hostFlags } } }
    },
  }),
]
