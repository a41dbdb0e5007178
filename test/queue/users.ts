import { onTestFinished } from 'vitest'
import { config } from '../../plugins/queue/config.ts'
import { openQueue } from '../../plugins/queue/engine/client.ts'
import type { project, RunOptions } from '../support/project.ts'

/** Runs `dscode queue …` as the user of a project. */
export function queueIn(user: ReturnType<typeof project>, postgres: { env: object }) {
  return async (args: string[], options: RunOptions = {}) => {
    const { code, stdout, stderr } = await user.run(['queue', ...args], { ...options, env: { ...postgres.env } })
    return { code, stdout, stderr, json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined }
  }
}

/** Whoever can write to the queue can give a job any result, including those that no real worker would. */
export async function standInWorker(postgres: { url: string }, perform) {
  const queue = await openQueue({ url: postgres.url, name: 'default', config: config.parse({}) })
  const worker = await queue.work({ perform, concurrency: 1, print() {} })
  onTestFinished(() => worker.drain().then(() => queue.close()))
  return queue
}
