import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool } from '../tools/api.ts'

export default definePlugin({
  needs: ['agent', 'tools'],
  uses: ['questions'],
  config: noConfig,
  setup({ agent, tools, questions }) {
    const offered = new WeakMap<Session, Tool[]>()
    // Only as a turn starts, since a person who joins in the middle of one would cost it the provider's cache.
    agent.hooks.turnStart.tapPromise('ask', async ({ session }) => {
      if (session.parent || offered.has(session) || !questions?.isAttended?.(session)) return
      offered.set(session, [(await import('./tool.ts')).askTool(questions) as Tool])
    })
    tools.addSource(session => offered.get(session) ?? [])
  },
})
