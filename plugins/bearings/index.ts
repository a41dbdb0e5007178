import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type { Session } from '../sessions/api.ts'
import { describeWorkspace } from './describe.ts'
import { tellChangesLate } from './late.ts'

/** Context goes in order of topic. This differs from run to run, so it must follow all that a provider could cache. */
const TOPIC = 'workspace'

export default definePlugin({
  needs: ['agent', 'processes'],
  uses: ['permissions', 'sandbox'],
  config: z.strictObject({
    /**
     * How long git may take to describe the repository for a session's first request. If it needs more, the model is
     * told to run `git status` itself.
     */
    waitMs: z.int().positive().max(60_000).default(400),
  }),
  setup(context, { waitMs }) {
    const { agent } = context
    const considered = new WeakSet<Session>()
    const owe = tellChangesLate(agent)
    agent.hooks.open.tap('bearings', session => {
      session.subscribe(({ type }) => type === 'epoch' && void considered.delete(session))
    })
    agent.addContext({
      topic: TOPIC,
      async render(session) {
        if (considered.has(session)) return undefined
        considered.add(session)
        const messages = agent.request(session)?.messages ?? []
        const hasBegun = messages.some(message => message.role !== 'user' || [TOPIC, undefined].includes(message.topic))
        if (hasBegun) return undefined
        const { text, lateChanges } = await describeWorkspace({ ...context, waitMs }, session)
        if (lateChanges) owe(session, lateChanges)
        return text
      },
    })
  },
})
