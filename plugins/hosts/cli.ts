import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'

const send = adminCommand({
  usage: 'send <id> [text..]',
  describe: 'Send a message to a session, starting it if it is not running',
  examples: ['dscode session send 3f2a "use the staging database"', 'dscode session send 3f2a --queue "then the docs"'],
  flags: {
    queue: { type: 'boolean', describe: 'Wait for a turn of its own, and leave the running one alone' },
    key: { type: 'string', describe: 'Names the message, so that sending it again does nothing' },
  },
  needs: ['hosts'],
  run: async context => (await import('./steer.ts')).send(context),
})

const watch = adminCommand({
  usage: 'watch <id>',
  describe: "Show a session's recent messages, and follow its work to the end",
  examples: ['dscode session watch 3f2a', 'dscode session watch 3f2a --json'],
  needs: ['hosts', 'sessions'],
  run: async context => (await import('./watch.ts')).watch(context),
})

const stop = adminCommand({
  usage: 'stop <id>',
  describe: "Stop a session's turn, and take back the messages that were waiting",
  examples: ['dscode session stop 3f2a'],
  needs: ['hosts', 'sessions'],
  run: async context => (await import('./steer.ts')).stop(context),
})

export const hostsCommands: Command[] = [
  commandGroup({ usage: 'session', describe: 'Look after sessions', commands: [send, watch, stop] }),
]
