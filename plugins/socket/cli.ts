import type { Command } from '../../kit/command-api.ts'
import { frontEnd } from '../../kit/define-command.ts'

export const socketCommands: Command[] = [
  frontEnd({
    usage: 'host',
    describe: 'Serve a client over a socket until idle. dscode starts this itself',
    examples: ['dscode host --dump-config'],
    hidden: true,
    overlay: 'host.yml',
    opensSession: true,
    reservesStdout: true,
    // Above the user's overlay, since a client is waiting to hear from this row.
    rows: () => ({ socket: { detached: true } }),
  }),
]
