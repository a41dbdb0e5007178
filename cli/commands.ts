import { frontEnd } from '../lib/define-command.ts'
import { modelFlags } from '../plugins/agent/cli.ts'
import { backupCommands } from '../plugins/backup/cli.ts'
import { compactionFlags } from '../plugins/compaction/cli.ts'
import { configCommands } from '../plugins/config/cli.ts'
import { doctorCommands } from '../plugins/doctor/cli.ts'
import { execCommand } from '../plugins/exec/cli.ts'
import { historyCommands } from '../plugins/history/cli.ts'
import { hostsCommands } from '../plugins/hosts/cli.ts'
import { limitsFlags } from '../plugins/limits/cli.ts'
import { permissionsCommands, permissionsFlags } from '../plugins/permissions/cli.ts'
import { providersCommands } from '../plugins/providers/cli.ts'
import { rewindCommands } from '../plugins/rewind/cli.ts'
import { sandboxFlags } from '../plugins/sandbox/cli.ts'
import { socketCommands } from '../plugins/socket/cli.ts'
import { trustCommands } from '../plugins/trust/cli.ts'
import { tuiCommands } from '../plugins/tui/cli.ts'
import type { Command, SessionFlags } from './api.ts'

const runCommand = frontEnd({
  usage: 'run',
  describe: 'Start a Host whose front end comes from --patch',
  examples: ['dscode run --patch my-front-end.yml'],
  overlay: 'run.yml',
})

export const commands: Command[] = [
  ...tuiCommands,
  execCommand,
  runCommand,
  ...socketCommands,
  ...providersCommands,
  ...configCommands,
  ...trustCommands,
  ...permissionsCommands,
  ...historyCommands,
  ...hostsCommands,
  ...rewindCommands,
  ...backupCommands,
  ...doctorCommands,
]

export const sessionFlagGroups: SessionFlags[] = [
  modelFlags,
  compactionFlags,
  permissionsFlags,
  sandboxFlags,
  limitsFlags,
]
