import { definePlugin } from '../../host/plugin.ts'
import type { JobQueue } from './api.ts'
import { config } from './config.ts'

export default definePlugin({
  provides: ['queue'],
  config,
  setup({ onDispose }, settings) {
    const opened = new Map<string, Promise<JobQueue>>()

    async function connect(name: string): Promise<JobQueue> {
      const { openQueue } = await import('./engine/client.ts')
      const queue = await openQueue({ url: process.env.DSCODE_QUEUE_URL, name, config: settings })
      onDispose(() => queue.close())
      return queue
    }

    function open(name = 'default'): Promise<JobQueue> {
      const queue = opened.get(name) ?? connect(name)
      opened.set(name, queue)
      queue.catch(() => opened.delete(name))
      return queue
    }
    return { queue: { open } }
  },
})
