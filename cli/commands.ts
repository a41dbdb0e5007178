import { frontEnd } from '../lib/define-command.ts'
import { modelFlags } from '../plugins/agent/cli.ts'
import { execCommand } from '../plugins/exec/cli.ts'
import type { Command, SessionFlags } from './api.ts'

const runCommand = frontEnd({
  usage: 'run',
  describe: 'Start a Host whose front end comes from --patch',
  examples: ['dscode run --patch my-front-end.yml'],
})

export const commands: Command[] = [execCommand, runCommand]

export const sessionFlagGroups: SessionFlags[] = [modelFlags]
