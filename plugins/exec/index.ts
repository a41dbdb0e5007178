import { definePlugin } from '../../host/plugin.ts'
import { rootOf } from '../../lib/root-session.ts'
import { STAGE } from '../../lib/stages.ts'
import { execConfig } from './config.ts'
import { EXIT_CODES } from './outcome.ts'
import { Report } from './report.ts'
import { Run } from './run.ts'

export default definePlugin({
  needs: ['client', 'agent', 'models', 'sessions'],
  uses: ['goals'],
  config: execConfig,
  setup(context, config) {
    const { agent, sessions, goals, host, onDispose } = context
    const report = new Report(host.stdout, config)
    // As the session closes, so that the result also shows a goal that stopping has paused.
    agent.hooks.close.tap('exec', session => {
      if (session.id === report.sessionId) report.goal = goals?.get(session)
    })
    sessions.hooks.event.tap('exec', (event, session) => {
      const isChildUsage = event.type === 'usage' && session.parent && rootOf(session).id === report.sessionId
      if (isChildUsage) report.tally.add(event)
    })
    // Ahead of other plugins' taps, so that the result is printed even if one of them throws.
    host.hooks.ready.tap({ name: 'exec', stage: STAGE.prepareFrontEnd }, () =>
      host.hooks.stopped.tap('exec', exit => report.end(exit)),
    )
    host.hooks.ready.tapPromise({ name: 'exec', stage: STAGE.runFrontEnd }, async () => {
      const { timeoutSeconds } = config
      if (timeoutSeconds) {
        const error = `Stopped at the time limit of ${timeoutSeconds} s. Resume the session, or raise --timeout.`
        const timer = setTimeout(host.exit, timeoutSeconds * 1000, { code: EXIT_CODES.timeout, error })
        onDispose(() => clearTimeout(timer))
      }
      if (config.exitWithParent) {
        const orphaned = { code: 143, error: 'The process that started this run has ended.' }
        if (!process.connected) return host.exit(orphaned)
        process.once('disconnect', () => host.exit(orphaned))
      }
      try {
        host.exit(await new Run(context, config, report).perform())
      } finally {
        report.pause()
      }
    })
  },
})
