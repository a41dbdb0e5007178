import type { Command } from '../../kit/command-api.ts'
import { commandGroup, frontEnd } from '../../kit/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { RunTask } from './dependencies.ts'

export function mcpServeCommands(runTask: RunTask): Command[] {
  const serve = frontEnd({
    usage: 'serve',
    describe: 'Offer dscode itself as a tool to another agent, over stdio',
    examples: ['dscode mcp serve --permission read-only', 'dscode mcp serve --trust --timeout 900'],
    overlay: 'run.yml',
    opensSession: true,
    // The caller chooses the session.
    resumes: false,
    reservesStdout: true,
    flags: {
      'approve-all': { type: 'boolean', describe: 'Answer yes to every approval; otherwise the answer is no' },
      timeout: numberFlag('timeout', { describe: 'Stop each task after this many seconds', max: MAX_TIMER_SECONDS }),
    },
    async perform(running) {
      const { 'approve-all': approveAll, timeout: seconds } = running.args
      return (await import('./server.ts')).serve(running, { runTask, approveAll, seconds })
    },
  })
  return [commandGroup({ usage: 'mcp', describe: 'Manage MCP servers', commands: [serve] })]
}
