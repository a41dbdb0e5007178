import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { firstFew } from '../../lib/words.ts'
import type { Turn } from '../agent/api.ts'
import type { Actor } from '../sessions/api.ts'
import type {} from './api.ts'

const ACTOR: Actor = 'plugin:verify'

export default definePlugin({
  needs: ['agent'],
  config: z.strictObject({
    /**
     * Act as if every session had `--verify`: ask a model that changed code and then ran nothing to check its work.
     */
    always: z.boolean().default(false),
  }),
  setup({ agent }, { always }) {
    const asked = new WeakSet<Turn>()
    agent.hooks.turnEnd.tapPromise('verify', async turn => {
      const { session } = turn
      if (!(session.settings.verify ?? always) || asked.has(turn) || turn.ending) return undefined
      const files = firstFew((await import('./unchecked.ts')).uncheckedFiles(session))
      if (!files) return undefined
      asked.add(turn)
      session.notify({ text: `Nothing has run since ${files} changed, so the model is asked to check.`, actor: ACTOR })
      const text = `You changed ${files} and have run nothing since. Run the tests, build or program that would show a mistake, and mend what fails. If nothing can be run, say so. Then give your whole answer again.`
      agent.tell({ session, topic: 'verify', text, actor: ACTOR })
      return true
    })
  },
})
