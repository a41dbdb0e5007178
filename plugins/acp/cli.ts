import type { Command } from '../../kit/command-api.ts'
import { frontEnd } from '../../kit/define-command.ts'

export const acpCommands: Command[] = [
  frontEnd({
    usage: 'acp',
    describe: 'Serve an editor, by the Agent Client Protocol on stdio',
    examples: ['dscode acp', 'dscode acp --permission ask --effort high'],
    flags: { login: { type: 'boolean', describe: 'Run "dscode init" instead; editors add this to set up a key' } },
    overlay: 'acp.yml',
    opensSession: true,
    // The editor chooses the session.
    resumes: false,
    reservesStdout: true,
    alone: { rows: ['acp'] },
    rows: ({ args, session: { settings, overrides }, hostFlags }) => ({
      acp: { login: args.login, launch: { settings, overrides, hostFlags } },
    }),
  }),
]
