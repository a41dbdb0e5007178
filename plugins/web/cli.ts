import type { Command } from '../../kit/command-api.ts'
import { adminCommand } from '../../kit/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'

export const webCommands: Command[] = [
  adminCommand({
    usage: 'web',
    describe: 'Open your sessions in a browser',
    examples: ['dscode web', 'dscode web --no-open --port 0', 'dscode web --stop'],
    flags: {
      open: { type: 'boolean', default: true, describe: 'Open the link; --no-open only prints it' },
      port: numberFlag('port', { describe: 'Where to listen; 0 picks a free port', whole: true, min: 0, max: 65535 }),
      stop: { type: 'boolean', describe: 'Stop serving the page, and sign every browser out' },
    },
    needs: ['service'],
    async run({ args, services: { service }, host, print }) {
      const { openPage, stopPage } = await import('./command.ts')
      if (args.stop) return stopPage({ service, print })
      return openPage({ service, print, host }, { port: args.port, opensBrowser: args.open })
    },
  }),
]
