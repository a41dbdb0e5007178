import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Runner } from './api.ts'

export default definePlugin({
  provides: ['runner'],
  config: noConfig,
  setup({ host }) {
    const runner: Runner = {
      start: async request =>
        request.job.queue
          ? (await import('./on-queue.ts')).runOnQueue(host.home, request)
          : (await import('./process.ts')).runInProcess(host.home, request),
    }
    return { runner }
  },
})
