import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Session } from '../sessions/api.ts'
import { appendToSystemPrompt } from './appended.ts'
import { Briefing, TOPIC } from './briefing.ts'
import { Changes } from './changes.ts'
import { touchedBy } from './touched.ts'

export default definePlugin({
  needs: ['store', 'secrets', 'agent', 'tools'],
  uses: ['permissions', 'textReview'],
  config: z.strictObject({
    /**
     * How much your instruction files and the project's may take together. Each subfolder's get as much again. Over
     * that, the longest are cut.
     */
    maxBytes: z.int().min(1000).default(32_768),
  }),
  setup({ host, store, secrets, agent, tools, permissions, textReview }, { maxBytes }) {
    const deps = {
      dscodeHome: host.home,
      agent,
      secrets,
      permissions,
      textReview,
      maxBytes,
      changes: new Changes(store),
    }
    const briefings = new WeakMap<Session, Briefing>()
    function briefingOf(session: Session): Briefing {
      const briefing = briefings.get(session) ?? new Briefing(deps, session)
      briefings.set(session, briefing)
      return briefing
    }

    appendToSystemPrompt(agent)
    // Not as the session opens: a turn's files are those on disk when it starts.
    agent.hooks.turnStart.tapPromise('instructions', ({ session }) => briefingOf(session).readStanding())
    agent.addContext({ topic: TOPIC, render: session => briefingOf(session).standing })
    tools.hooks.before.tap('instructions', call => briefingOf(call.session).touch(touchedBy(call)))
    // Ahead of compaction, which must count what is added.
    agent.hooks.step.tapPromise({ name: 'instructions', stage: STAGE.addInstructions }, ({ session }) =>
      briefingOf(session).sendTouched(),
    )
  },
})
