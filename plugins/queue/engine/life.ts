import type { HostService } from '../../../host/api.ts'
import { plainText } from '../../../lib/terminal-text.ts'
import { localTime } from '../../../lib/time.ts'
import type { JobQueue, WorkOptions } from '../api.ts'

interface Life extends Omit<WorkOptions, 'print'> {
  host: HostService
  queue: JobQueue
  graceSeconds: number
}

/** Works until a signal, and then until the jobs in hand have ended or the grace is over. */
export async function workUntilStopped({ host, queue, graceSeconds, ...options }: Life): Promise<void> {
  const print = (line: string): void => host.stdout.write(`${localTime(Date.now())} ${plainText(line)}\n`)
  const worker = await queue.work({ ...options, print })
  host.hooks.stopping.tapPromise('queue', () => worker.interrupt())
  print(`Taking jobs from the queue "${queue.name}", ${options.concurrency} at a time.`)
  await new Promise<void>(resolve => {
    host.hooks.signal.tap('queue', () => {
      resolve()
      return true
    })
  })
  const drained = worker.drain()
  print(`Taking no more jobs. Running ones have ${graceSeconds} s to finish; a second signal stops them now.`)
  const limit = setTimeout(() => void worker.interrupt(), graceSeconds * 1000)
  await drained
  clearTimeout(limit)
}
