import { definePlugin } from 'dscode/plugin'
import * as z from 'zod'

export default definePlugin({
  needs: ['tools'],
  config: z.strictObject({ advice: z.string().default('Push a new commit instead.') }),
  setup({ tools }, { advice }) {
    tools.hooks.guard.tap('no-force-push', ({ action }) => {
      const isForced = /\bgit\b.*\bpush\b.*\s(--force|-f)\b/.test(action.command ?? '')
      return isForced ? { decision: 'deny', reason: `Force-pushing is not allowed here. ${advice}` } : undefined
    })
  },
})
