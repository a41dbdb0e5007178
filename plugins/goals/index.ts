import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { STAGE } from '../../lib/stages.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { Goals } from './api.ts'
import { Driver } from './driver.ts'
import { ACTOR, activeGoalOf, goalOf, settle } from './state.ts'
import { addGoalTool } from './tool.ts'
import { briefing } from './wording.ts'

export default definePlugin({
  needs: ['agent', 'sessions', 'tools', 'commands', 'processes', 'secrets'],
  uses: ['limits', 'backup'],
  provides: ['goals'],
  config: z.strictObject({
    /** A run of a goal's test command fails after this long. */
    testTimeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).default(1800),
  }),
  setup(context, config) {
    const { agent, sessions, tools, commands, limits, backup } = context
    const deps = { ...context, ...config }
    const driver = new Driver(deps)
    const goals: Goals = {
      pursue: pursuit => driver.pursue(pursuit),
      async test({ session, signal }) {
        const command = goalOf(session)?.testCommand
        if (!command) return undefined
        return (await import('./test-command.ts')).runTestCommand(deps, { session, command, signal })
      },
      get(session) {
        const stored = goalOf(session)
        if (!stored) return undefined
        const { startedAt, stalledTurns, ...goal } = stored
        const { inputTokens = 0, outputTokens = 0 } = limits?.spent(session.id) ?? {}
        return { ...goal, tokensUsed: inputTokens + outputTokens, tokenBudget: session.settings.tokenBudget }
      },
    }

    addGoalTool(tools, deps)
    agent.addContext({ topic: 'goal', render: briefing })
    agent.addFacts(session => ({ goal: goals.get(session) }))
    agent.hooks.message.tap({ name: 'goals', stage: STAGE.readOwnWords }, (content, turn) => {
      driver.dropIfStale(content, turn)
      return content
    })
    agent.hooks.step.tap('goals', turn => driver.count(turn))
    agent.hooks.turnDone.tap('goals', (ending, turn) => driver.afterTurn(ending, turn))
    sessions.hooks.event.tap('goals', (event, session) => driver.noteEvent(event, session))
    tools.hooks.result.tap('goals', (result, call) => {
      driver.noteCall(call, result)
      return result
    })

    // Only a crash or a restore leaves a closed session with an active goal. Merely opening it starts no work.
    agent.hooks.open.tap('goals', session => {
      const goal = activeGoalOf(session)
      if (!goal) return
      if (goal.startedAt < (backup?.restoredAt() ?? 0)) {
        settle(session, { status: 'paused', reason: 'It was restored from a backup.' })
      } else session.notify({ text: 'The goal was interrupted. It goes on with the next turn.', actor: ACTOR })
    })

    commands.add({
      name: 'goal',
      description: 'Keep working, turn after turn, until a goal is met',
      usage: '[GOAL|pause|resume|clear|--test-cmd CMD|--max-turns N]',
      run: async command => (await import('./command.ts')).runGoalCommand(goals, command),
    })
    return { goals }
  },
})
