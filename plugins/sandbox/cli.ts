import { sessionFlags } from '../../lib/define-command.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'

const port = numberFlag('allow-port', {
  describe: "Let commands reach this port of the machine's loopback (repeatable)",
  whole: true,
  min: 1,
  max: 65535,
})

export const sandboxFlags = sessionFlags({
  title: 'Sandbox',
  flags: {
    sandbox: choiceFlag('sandbox', {
      describe: "What confines commands, dscode's own sandbox or a container around it",
      choices: ['auto', 'external'],
    }),
    'allow-port': { ...port, array: true },
  },
  apply: args => ({ rows: { sandbox: { mode: args.sandbox, extraPorts: args['allow-port'] } } }),
})
