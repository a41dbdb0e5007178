import type { Exit } from '../host/api.ts'
import { exitCodeOf } from '../lib/errors.ts'
import { execConfig } from '../plugins/exec/config.ts'
import { EXIT_CODES } from '../plugins/exec/outcome.ts'
import { recordPrinter } from '../plugins/exec/printers.ts'
import { Report } from '../plugins/exec/report.ts'
import { type Caller, Run } from '../plugins/exec/run.ts'
import type { RunTask } from '../plugins/mcp-serve/dependencies.ts'

const NOBODY = 'Nobody can approve it: this server was started without --approve-all.'

/** Lends `mcp serve` the work of `exec`, which one plugin cannot import from another. */
export const runTask: RunTask = async ({ service, isRunning }, { text, actor, session, signal, onRecord }) => {
  const agent = service('agent')
  const services = {
    agent,
    client: service('client'),
    models: service('models'),
    sessions: service('sessions'),
    goals: isRunning('goals') ? service('goals') : undefined,
  }
  const report = new Report([recordPrinter(onRecord)])
  const caller: Caller = {
    signal,
    readInput: async () => ({ text }),
    approve: async () =>
      session.overrides?.approveAll ? { decision: 'allow' } : { decision: 'deny', message: NOBODY },
  }
  // Only the config's `prompt` can be a slash command, so it stays empty.
  const run = new Run(services, { ...execConfig.parse({ session }), actor }, { report, caller })
  const exit: Exit = await run.perform().catch(error => ({ code: exitCodeOf(error), error }))
  await run.leave()
  const opened = agent.sessions().find(({ id }) => id === report.sessionId)
  if (opened) await agent.close(opened)
  return report.end(signal.aborted ? { code: EXIT_CODES.aborted } : exit)
}
