// Runs inside each job's Host, in which `dscode worker` turns it on.
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'

export default definePlugin({
  needs: ['models', 'processes', 'permissions'],
  config: z.strictObject({
    /** Set by the worker: the models that a job may use. */
    models: z.array(z.string()).default([]),
    /** Set by the worker: paths that a job may not read. */
    hidden: z.array(z.string()).default([]),
  }),
  setup: async (context, config) => (await import('./confine.ts')).confine(context, config),
})
