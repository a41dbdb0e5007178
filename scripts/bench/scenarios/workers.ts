import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import pg from 'pg'
import { calls, type ScriptStep, says, scriptedModel } from '../../../sdk/scripted-model.ts'
import { launchPostgres } from '../../postgres.ts'
import { cpuSeconds, residentMegabytes, timedRun } from '../measure.ts'
import type { Row, Scenario, Seat } from '../scenario.ts'

const JOBS = 40
const WORKERS = 4
const SUBMISSIONS = 1000
const REPLY_MS = 1000
const PATIENCE_MS = 900_000
const REPLIES = [
  calls('write', { path: 'new.txt', content: 'new\n' }),
  calls('update_goal', { status: 'complete', reason: 'It is written.' }),
  says('Done.'),
]

const slowReply: ScriptStep = async ({ request }) => {
  await sleep(REPLY_MS)
  return REPLIES[request.messages.filter(({ role }) => role === 'assistant').length]
}

interface Worker {
  child: ChildProcess
  pid: number
  output: string
}

interface Site {
  /** A new home, which knows the database and the model. */
  machine(): Promise<Seat>
  repo: string
  url: string
}

async function until(workers: Worker[], isDone: () => boolean): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS
  while (!isDone()) {
    if (Date.now() > deadline || workers.some(({ child }) => child.exitCode !== null)) {
      throw new Error(`the workers did not finish:\n${workers.map(({ output }) => output.slice(-500)).join('\n')}`)
    }
    await sleep(20)
  }
}

async function withWorkers<T>(site: Site, count: number, work: (workers: Worker[]) => Promise<T>): Promise<T> {
  const workers: Worker[] = []
  try {
    while (workers.length < count) {
      const { command, cwd, env } = await site.machine()
      const [program, ...args] = [...command, 'worker', '--allow-repo', site.repo]
      const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] })
      const worker = { child, pid: child.pid ?? 0, output: '' }
      child.stdout.on('data', text => {
        worker.output += text
      })
      workers.push(worker)
    }
    await until(workers, () => workers.every(({ output }) => output.includes('Taking jobs')))
    return await work(workers)
  } finally {
    await Promise.all(workers.map(({ child }) => child.kill() && once(child, 'exit')))
  }
}

/** The ids that the workers have printed before one of these words. */
function printed(workers: Worker[], words: string): string[] {
  const pattern = new RegExp(`^\\S+ \\S+ (\\w+) (?:${words}):`, 'gm')
  return workers.flatMap(({ output }) => [...output.matchAll(pattern)].map(([, id = '']) => id))
}

async function jobsOf(seat: Seat, ...args: string[]): Promise<{ id: string; status: string }[]> {
  return JSON.parse((await timedRun([...seat.command, 'queue', ...args, '--json'], seat)).stdout).jobs
}

async function submit(site: Site, lines: string[], ...flags: string[]): Promise<string[]> {
  const seat = await site.machine()
  writeFileSync(join(seat.home, 'repos.txt'), lines.join('\n'))
  const jobs = await jobsOf(seat, 'submit', '--repos', join(seat.home, 'repos.txt'), ...flags, 'Add new.txt.')
  return jobs.map(({ id }) => id)
}

async function connectionsTo(url: string): Promise<number> {
  const client = new pg.Client(url)
  await client.connect()
  const others = "SELECT FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
  return (await client.query(others).finally(() => client.end())).rows.length
}

function requireEachOnce(what: string, ids: string[], expected: string[]): void {
  if (ids.toSorted().join() !== expected.toSorted().join()) throw new Error(`jobs were lost or doubled ${what}`)
}

function finishJobs(site: Site, count: number) {
  return withWorkers(site, count, async workers => {
    const cpu = (): number => workers.reduce((sum, { pid }) => sum + cpuSeconds(pid, { withChildren: true }), 0)
    const [started, cpuBefore] = [performance.now(), cpu()]
    const ids = await submit(
      site,
      Array.from({ length: JOBS }, (_, index) => `${site.repo} v${index}`),
    )
    await until(workers, () => printed(workers, 'completed|blocked|failed|interrupted').length >= JOBS)
    const seconds = (performance.now() - started) / 1000
    requireEachOnce('or failed', printed(workers, 'completed'), ids)
    return {
      seconds,
      cpuSeconds: (cpu() - cpuBefore) / JOBS,
      megabytes: Math.max(...workers.map(({ pid }) => residentMegabytes(pid))),
      connections: (await connectionsTo(site.url)) / count,
    }
  })
}

/** Two machines submit the same jobs at once. The workers refuse each, so that only the queue is measured. */
function passSubmissions(site: Site): Promise<number> {
  return withWorkers(site, WORKERS, async workers => {
    const lines = Array.from({ length: SUBMISSIONS }, (_, index) => `${site.repo}-refused-${index}`)
    const started = performance.now()
    const [ids = [], again = []] = await Promise.all([1, 2].map(() => submit(site, lines, '--request-id', 'many')))
    await until(workers, () => printed(workers, 'failed').length >= SUBMISSIONS)
    const seconds = (performance.now() - started) / 1000
    if (new Set(ids).size !== SUBMISSIONS) throw new Error(`${new Set(ids).size} jobs were made`)
    requireEachOnce('on submitting', again, ids)
    requireEachOnce('by the workers', printed(workers, 'began'), ids)
    const listed = await jobsOf(await site.machine(), 'list', '--status', 'failed', '--limit', String(SUBMISSIONS))
    requireEachOnce(
      'in the list',
      listed.map(({ id }) => id),
      ids,
    )
    return seconds
  })
}

function makeRepository({ cwd, env }: Seat): string {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], { cwd, env })
  git('commit', '--allow-empty', '--message=Begin')
  for (let index = 0; index < JOBS; index++) git('tag', `v${index}`)
  return pathToFileURL(cwd).href
}

const row = (label: string, unit: Row['unit'], dscode: number): Row => ({ label, unit, values: { dscode } })

export default {
  title: 'Workers on PostgreSQL, with a model that takes 1 s for each of three replies',
  async run({ contestants, seat }) {
    const dscode = contestants.find(({ name }) => name === 'dscode')
    if (!dscode || process.platform !== 'linux') return []
    const postgres = await launchPostgres({ isDurable: true })
    const model = await scriptedModel(slowReply)
    try {
      const machine = async (): Promise<Seat> => {
        const place = await seat(dscode)
        return { ...place, env: { ...place.env, DSCODE_QUEUE_URL: postgres.url, DEEPSEEK_BASE_URL: model.url } }
      }
      const site = { machine, repo: makeRepository(await machine()), url: postgres.url }
      const passing = await passSubmissions(site)
      const many = await finishJobs(site, WORKERS)
      const one = await finishJobs(site, 1)
      return [
        row('40 jobs, 1 worker', 's', one.seconds),
        row('40 jobs, 4 workers', 's', many.seconds),
        row('4 workers against 1 (the target is 3)', 'times', one.seconds / many.seconds),
        row('1,000 submissions, each taken and refused once', 's', passing),
        row("a job's time beyond its model's", 'ms', (one.seconds * 1000) / JOBS - REPLIES.length * REPLY_MS),
        row("a job's CPU time", 'ms', one.cpuSeconds * 1000),
        row("a worker's resident memory, without its runs", 'MB', one.megabytes),
        row("a worker's use of PostgreSQL", 'connections', many.connections),
      ]
    } finally {
      await model.close()
      await postgres.remove()
    }
  },
} satisfies Scenario
