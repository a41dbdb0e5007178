import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup, frontEnd } from '../../kit/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'

const describe = 'Serve the Responses API on 127.0.0.1, so that Codex CLI can use your models'

export const bridgeCommands: Command[] = [
  commandGroup({
    usage: 'bridge',
    describe,
    commands: [
      frontEnd({
        usage: '$0',
        describe,
        examples: ['dscode bridge', 'dscode bridge --port 12400 --connection openrouter'],
        flags: {
          port: numberFlag('port', {
            describe: 'The port: 12359 by default, 0 for any',
            whole: true,
            min: 0,
            max: 65_535,
          }),
          connection: { type: 'string', describe: 'The connection to ask, if not your default' },
        },
        overlay: 'bridge.yml',
        alone: { rows: ['bridge'], replaceable: true, extensible: true },
        rows: ({ args: { port, connection } }) => ({ bridge: { port, connection } }),
      }),
      adminCommand({
        usage: 'token',
        describe: 'Print the bearer token that the bridge wants',
        examples: ['export DSCODE_BRIDGE_TOKEN=$(dscode bridge token)'],
        needs: ['secrets'],
        async run({ host, services: { secrets }, print }) {
          const token = await (await import('./token.ts')).loadToken({ home: host.home, secrets })
          print({ json: { token }, text: token })
        },
      }),
    ],
  }),
]
