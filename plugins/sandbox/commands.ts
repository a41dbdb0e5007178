import type { Commands } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { TextReview } from '../trust/api.ts'
import type { Ports } from './ports.ts'
import type { Runtime } from './runtime.ts'

const SHARED_LOOPBACK = "Commands use the machine's own loopback here, so their ports are open to you already."

interface Dependencies {
  textReview: TextReview | undefined
  loaded(): Promise<Runtime>
  /** Undefined where commands have no loopback of their own. */
  portsOf(session: Session): Promise<Ports | undefined>
}

export function addCommands(commands: Commands, { textReview, loaded, portsOf }: Dependencies): void {
  commands.add({
    name: 'ports',
    description: 'List the ports that commands listen on, or open one to your browser',
    usage: '[publish N | unpublish N]',
    isFallback: true,
    run: async ({ session, args }) => (await portsOf(session))?.runCommand(args) ?? SHARED_LOOPBACK,
  })
  commands.add({
    name: 'trust',
    description: 'Review the instruction files that commands have changed',
    isFallback: true,
    async run(command) {
      // Asking makes the checks that other Hosts owe.
      await textReview?.pending(command.session.cwd)
      return (await loaded()).runTrustCommand(command)
    },
  })
}
