import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'

export default definePlugin({
  needs: ['commands', 'agent', 'processes', 'secrets'],
  config: noConfig,
  setup(deps) {
    const { commands, agent } = deps
    agent.hooks.open.tapPromise('controls', async session => {
      if (session.last({ type: 'run.commands' })?.data.running.length)
        (await import('./running.ts')).reportCutOff(session)
    })
    commands.add({
      name: 'retry',
      description: 'Go on with a turn that ended early, or send the last message again',
      run: async ({ session }) => (await import('./retry.ts')).retry(deps.agent, session),
    })
    commands.add({
      name: 'status',
      description: 'Show the session, its model, its rights and what it has used',
      run: async ({ session }) => (await import('./status.ts')).status(deps, session),
    })
    commands.add({
      name: 'run',
      usage: 'COMMAND',
      description: 'Run a command of your own, outside the sandbox; the model sees the output',
      run: async context => (await import('./run.ts')).runOwnCommand(deps, context),
    })
  },
})
