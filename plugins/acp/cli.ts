import type { Command } from '../../cli/api.ts'
import { frontEnd } from '../../lib/define-command.ts'
import { DscodeError } from '../../lib/errors.ts'

export const acpCommands: Command[] = [
  frontEnd({
    usage: 'acp',
    describe: 'Serve an editor, by the Agent Client Protocol on stdio',
    examples: ['dscode acp', 'dscode acp --permission ask --effort high'],
    flags: { login: { type: 'boolean', describe: 'Run "dscode init" instead; editors add this to set up a key' } },
    overlay: 'acp.yml',
    opensSession: true,
    reservesStdout: true,
    alone: { rows: ['acp'] },
    rows({ args, session: { sessionId, settings, overrides }, hostFlags }) {
      if (sessionId) {
        const hint = "Leave out --resume and --continue, and open it from the editor's history."
        throw new DscodeError('USAGE', { message: 'The editor chooses the session.', hint })
      }
      return { acp: { login: args.login, launch: { settings, overrides, hostFlags } } }
    },
  }),
]
