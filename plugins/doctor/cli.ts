import type { Command } from '../../kit/command-api.ts'
import { adminCommand } from '../../kit/define-command.ts'

const doctor = adminCommand({
  usage: 'doctor',
  describe: 'Check the set-up, and say how to mend what is wrong',
  examples: ['dscode doctor', 'dscode doctor --online --json'],
  flags: { online: { type: 'boolean', describe: 'Also ask the default connection for its models' } },
  // Each check starts what it needs, so that one broken part does not hide the others.
  needs: [],
  async run({ host, start, withUsersPlugins, args, print }) {
    const { diagnose, describe } = await import('./diagnose.ts')
    const findings = await diagnose({ host, start, withUsersPlugins, online: args.online ?? false })
    const ok = findings.every(({ status }) => status !== 'error')
    print({ json: { ok, findings }, text: describe(findings) })
    return ok ? 0 : 1
  },
})

export const doctorCommands: Command[] = [doctor]
