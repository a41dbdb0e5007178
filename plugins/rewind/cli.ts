import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { warnOnce } from '../../lib/warn-once.ts'

const rewind = adminCommand({
  usage: 'rewind <id>',
  describe: 'Go back to before an earlier turn. Without --yes, only show what would change',
  examples: [
    'dscode session rewind 3f2a',
    'dscode session rewind 3f2a --turn 2 --only files --yes',
    'dscode session rewind 3f2a --undo --yes',
  ],
  flags: {
    turn: { type: 'string', describe: 'The turn to go back to before: its number, or "last"' },
    only: { type: 'string', choices: ['conversation', 'files'], describe: 'Rewind only one of the two' },
    undo: { type: 'boolean', conflicts: 'turn', describe: 'Take back the last rewind' },
    yes: { type: 'boolean', describe: 'Rewind, instead of only showing what would change' },
  },
  needs: ['hosts'],
  async run({ args, positional, services, host, print }) {
    const { rewindSession } = await import('./script.ts')
    const warn = (text: string): void => warnOnce(host, text)
    print(await rewindSession(services.hosts, { ...args, sessionId: positional('id'), warn }))
  },
})

export const rewindCommands: Command[] = [
  commandGroup({ usage: 'session', describe: 'Work with stored sessions', commands: [rewind] }),
]
