import { definePlugin } from '../../host/plugin.ts'
import { STAGE } from '../../lib/stages.ts'
import type {} from '../plan-mode/api.ts'
import { execConfig } from './config.ts'
import { readInput } from './input.ts'
import { EXIT_CODES } from './outcome.ts'
import { commandLinePrinters } from './printers.ts'
import { Report } from './report.ts'
import { type Caller, Run } from './run.ts'
import { Streams } from './streams.ts'

const NOBODY = 'Nobody can approve it in this run, which lacks --approve-all.'

export default definePlugin({
  needs: ['client', 'agent', 'models', 'sessions'],
  uses: ['attempts', 'goals', 'limits', 'planMode'],
  config: execConfig,
  setup(context, config) {
    const { agent, sessions, goals, limits, planMode, host, onDispose } = context
    const streams = new Streams(host.stdout)
    const report = new Report(commandLinePrinters(streams, config))
    const { sessionId, overrides } = config.session
    const resumesPlan = (): boolean =>
      Boolean(sessionId && !overrides?.plan && planMode?.hasWaitingPlan(sessions.log(sessionId)))
    const deadline = new AbortController()
    const caller: Caller = {
      deadline: deadline.signal,
      isScript: true,
      readInput: () => readInput(config, { otherwise: resumesPlan() ? 'Carry out the plan.' : undefined }),
      approve: async () => (config.approveAll ? { decision: 'allow' } : { decision: 'deny', message: NOBODY }),
    }
    // As the session closes, so that the result also shows a goal that stopping has paused.
    agent.hooks.close.tap('exec', session => {
      if (session.id === report.sessionId) report.goal = goals?.get(session)
    })
    sessions.hooks.event.tap('exec', (event, session) => report.countChild(event, session))
    // Ahead of other plugins' taps, so that the result is printed even if one of them throws.
    host.hooks.ready.tap({ name: 'exec', stage: STAGE.prepareFrontEnd }, () =>
      host.hooks.stopped.tap('exec', exit => {
        report.end(exit)
        streams.flush()
      }),
    )
    host.hooks.ready.tapPromise({ name: 'exec', stage: STAGE.runFrontEnd }, async () => {
      const { timeoutSeconds } = config
      if (timeoutSeconds) {
        const error = `Stopped at the time limit of ${timeoutSeconds} s. Resume the session, or raise --timeout.`
        const exit = (): void => host.exit({ code: EXIT_CODES.timeout, error })
        // Attempts that have begun end by themselves, since one that has passed is still to be applied.
        const timer = setTimeout(
          () => (report.tally.totals.attempts ? deadline.abort() : exit()),
          timeoutSeconds * 1000,
        )
        onDispose(() => clearTimeout(timer))
        limits?.addDeadline?.({ seconds: timeoutSeconds })
      }
      if (config.exitWithParent) {
        const orphaned = { code: 143, error: 'The process that started this run has ended.' }
        if (!process.connected) return host.exit(orphaned)
        process.once('disconnect', () => host.exit(orphaned))
      }
      try {
        host.exit(await new Run(context, config, { report, caller }).perform())
      } finally {
        // A clean line, for whatever stopping has to say.
        streams.endLine()
        streams.flush()
      }
    })
  },
})
