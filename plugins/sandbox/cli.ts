import { sessionFlags } from '../../kit/define-command.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'

const ports = (flag: string, describe: string) =>
  ({
    ...numberFlag(flag, { describe: `${describe} (repeatable)`, whole: true, min: 1, max: 65535 }),
    array: true,
  }) as const

export const sandboxFlags = sessionFlags({
  title: 'Sandbox',
  flags: {
    sandbox: choiceFlag('sandbox', {
      describe: "What confines commands, dscode's own sandbox or a container around it",
      choices: ['auto', 'external'],
    }),
    'allow-port': ports('allow-port', "Let commands reach this port of the machine's loopback"),
    'publish-port': ports('publish-port', 'Open to your browser a port that a command serves on'),
  },
  apply: args => ({
    rows: { sandbox: { mode: args.sandbox, extraPorts: args['allow-port'], publishPorts: args['publish-port'] } },
  }),
})
