import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished, type TestContext } from 'vitest'
import { config } from '../../plugins/queue/config.ts'
import { openQueue } from '../../plugins/queue/engine/client.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, says } from '../support/project.ts'
import { startGitServer, startPostgres, startWorker } from './support.ts'

export const bash = (command: string) => calls('bash', { command })
export const done = [calls('update_goal', { status: 'complete', reason: 'It is done.' }), says('Done.')]
export const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : [])

/** A queue and a git server, with jobs written straight into the queue, as anyone with its URL could. */
export async function workshop(context: TestContext) {
  requireProgram(context, 'bwrap')
  const [postgres, server] = await Promise.all([startPostgres(context), startGitServer()])
  const queue = await openQueue({ url: postgres.url, name: 'default', config: config.parse({}) })
  onTestFinished(() => queue.close())
  const scripts = new Map<string, unknown[]>()
  const asked = new Map<string, string>()

  /** Each job has its own replies, found by a mark in its goal. */
  function script(exchange) {
    const text = JSON.stringify(exchange.request.messages)
    const [mark = ''] = /job-\d+-mark/.exec(text) ?? []
    asked.set(mark, text)
    const step = scripts.get(mark)?.[exchange.request.messages.filter(({ role }) => role === 'assistant').length]
    return typeof step === 'function' ? step(exchange) : (step ?? { error: { status: 400 } })
  }

  async function submit({ goal = 'Do it.', options = {}, ...rest }, replies = done) {
    const mark = `job-${scripts.size}-mark`
    scripts.set(mark, replies)
    const [{ id }] = await queue.submit([{ request: { ...rest, goal: `${goal} ${mark}`, options } }])
    async function ended() {
      const lines: string[] = []
      const job = await queue.follow(id, { onLine: line => lines.push(line) })
      const [patch, log] = [await queue.artifact(id, 'patch'), await queue.artifact(id, 'log')]
      return { ...job, lines, patch, log, seen: asked.get(mark) ?? '' }
    }
    return { id, ended }
  }

  async function worker(args: string[] = [], options = {}) {
    const started = await startWorker(postgres.url, [...server.allow, ...args], { script, ...options })
    return { ...started, clones: () => namesIn(join(started.machine.home, 'tmp/jobs')) }
  }
  const run = async (request, replies?) => (await submit(request, replies)).ended()
  return { postgres, server, queue, script, submit, run, worker }
}
