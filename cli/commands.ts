import type { Command } from '../kit/command-api.ts'
import { adminCommand, frontEnd } from '../kit/define-command.ts'
import { acpCommands } from '../plugins/acp/cli.ts'
import { modelFlags } from '../plugins/agent/cli.ts'
import { automationsCommands } from '../plugins/automations/cli.ts'
import { backupCommands } from '../plugins/backup/cli.ts'
import { bridgeCommands } from '../plugins/bridge/cli.ts'
import { configCommands } from '../plugins/config/cli.ts'
import { doctorCommands } from '../plugins/doctor/cli.ts'
import { evalCommands } from '../plugins/eval/cli.ts'
import { execCommand, goalFlags, loopCommand } from '../plugins/exec/cli.ts'
import { execFlags } from '../plugins/exec/flags.ts'
import { historyCommands } from '../plugins/history/cli.ts'
import { hostsCommands } from '../plugins/hosts/cli.ts'
import { importCommand } from '../plugins/import/cli.ts'
import { limitsFlags } from '../plugins/limits/cli.ts'
import { mcpCommands } from '../plugins/mcp/cli.ts'
import { mcpServeCommands } from '../plugins/mcp-serve/cli.ts'
import { memoryCommands } from '../plugins/memory/cli.ts'
import { packagesCommands } from '../plugins/packages/cli.ts'
import { permissionsCommands, permissionsFlags } from '../plugins/permissions/cli.ts'
import { planModeFlags } from '../plugins/plan-mode/cli.ts'
import { providersCommands } from '../plugins/providers/cli.ts'
import { queueCommand } from '../plugins/queue/commands/cli.ts'
import { workerCommand } from '../plugins/queue/engine/cli.ts'
import { jobWork } from '../plugins/queue/work/cli.ts'
import { reviewCommand } from '../plugins/review/cli.ts'
import { rewindCommands } from '../plugins/rewind/cli.ts'
import { sandboxFlags } from '../plugins/sandbox/cli.ts'
import { serviceCommands } from '../plugins/service/cli.ts'
import { sidecarCommands } from '../plugins/sidecar/cli.ts'
import { skillsCommands } from '../plugins/skills/cli.ts'
import { socketCommands } from '../plugins/socket/cli.ts'
import { subagentsCommands } from '../plugins/subagents/cli.ts'
import { toolsCommands } from '../plugins/tools/cli.ts'
import { trustCommands } from '../plugins/trust/cli.ts'
import { tuiCommands } from '../plugins/tui/cli.ts'
import { webCommands } from '../plugins/web/cli.ts'
import { sessionFlagGroups } from './session-flags.ts'

const runCommand = frontEnd({
  usage: 'run',
  describe: 'Start a Host whose front end comes from --patch',
  examples: ['dscode run --patch my-front-end.yml'],
  overlay: 'run.yml',
})

const completionCommand = adminCommand({
  usage: 'completion [shell]',
  describe: 'Print the completion script for bash or zsh',
  examples: ['eval "$(dscode completion bash)"', 'eval "$(dscode completion zsh)"'],
  needs: [],
  async run({ positional, print }) {
    const script = (await import('./completion.ts')).completionScript(positional('shell'), commands)
    print({ json: { script }, text: script })
  },
})

export const commands: Command[] = [
  ...tuiCommands,
  execCommand,
  runCommand,
  ...socketCommands,
  ...providersCommands,
  ...configCommands,
  importCommand,
  ...trustCommands,
  ...permissionsCommands,
  ...historyCommands,
  ...hostsCommands,
  ...rewindCommands,
  loopCommand,
  reviewCommand,
  ...evalCommands,
  ...subagentsCommands,
  ...packagesCommands,
  ...toolsCommands,
  ...mcpCommands,
  ...mcpServeCommands(async (running, task) => (await import('../launch/task.ts')).runTask(running, task)),
  ...skillsCommands,
  ...memoryCommands,
  ...automationsCommands({
    storedGroups: [modelFlags, permissionsFlags, sandboxFlags, limitsFlags],
    checkPatches: async options => (await import('../launch/check-patches.ts')).checkPatches(options),
  }),
  queueCommand({
    flags: { ...goalFlags, timeout: execFlags.timeout },
    groups: sessionFlagGroups.filter(group => group !== planModeFlags),
  }),
  ...serviceCommands,
  workerCommand(jobWork({ rights: permissionsFlags })),
  ...webCommands,
  ...acpCommands,
  ...bridgeCommands,
  ...sidecarCommands,
  ...backupCommands,
  ...doctorCommands,
  completionCommand,
]
