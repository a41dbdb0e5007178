// Runs inside each job's Host, in which `dscode worker` turns it on.
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'

const config = z.strictObject({
  /** Each as `CONNECTION/ID`. */
  models: z.array(z.string()).default([]),
  /** Real paths that lead to the queue's database. */
  hidden: z.array(z.string()).default([]),
})

export type JobConfig = z.infer<typeof config>

export default definePlugin({
  needs: ['models', 'processes', 'permissions', 'sandbox'],
  config,
  setup: async (context, config) => (await import('./confine.ts')).confine(context, config),
})
