import type { Command, Flags, Performance } from '../../../kit/command-api.ts'
import { frontEnd } from '../../../kit/define-command.ts'
import { usageError } from '../../../lib/errors.ts'
import { numberFlag } from '../../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../../lib/time.ts'
import type { PerformJob } from '../api.ts'

const flags = {
  queue: { type: 'string', describe: 'The queue to take jobs from, if not "default"' },
  concurrency: numberFlag('concurrency', { describe: 'Jobs at a time, 1 by default', whole: true, max: 256 }),
  grace: numberFlag('grace', {
    describe: 'Seconds that running jobs get after SIGTERM, 300 by default',
    min: 0,
    max: MAX_TIMER_SECONDS,
  }),
} as const

/** What a worker does with a job. */
export interface Work<F extends Flags> {
  /** Those that set its ceiling. */
  flags: F
  /** The built-in rows that it needs, besides `queue`. */
  rows?: readonly string[]
  /** Throws if the worker must not start. Import the work lazily. */
  prepare(performance: Performance<F>): Promise<PerformJob>
}

export function workerCommand<F extends Flags>(work: Work<F>): Command {
  return frontEnd({
    usage: 'worker',
    describe: 'Take jobs from the queue that DSCODE_QUEUE_URL names, and run them here',
    examples: ["dscode worker --concurrency 4 --allow-repo 'https://git.example.com/*'"],
    flags: { ...work.flags, ...flags } as typeof flags,
    isFallback: true,
    overlay: 'queue.yml',
    alone: { rows: ['queue', ...(work.rows ?? [])] },
    async perform(performance) {
      const { args, words, host, service } = performance
      if (words.length > 0) throw usageError(`A worker takes only flags, not "${words[0]}".`, 'Quote any pattern.')
      const perform = await work.prepare(performance as unknown as Performance<F>)
      const queue = await service('queue').open(args.queue)
      const { workUntilStopped } = await import('./life.ts')
      const { concurrency = 1, grace = 300 } = args
      await workUntilStopped({ host, queue, perform, concurrency, graceSeconds: grace })
      return 0
    },
  })
}
