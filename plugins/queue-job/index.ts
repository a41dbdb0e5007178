// Runs inside each job's Host, in which `dscode worker` turns it on.
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'

export default definePlugin({
  needs: ['models', 'processes', 'permissions'],
  config: z.strictObject({ models: z.array(z.string()).default([]), hidden: z.array(z.string()).default([]) }),
  setup: async (context, config) => (await import('./confine.ts')).confine(context, config),
})
