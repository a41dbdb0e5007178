import { createPostgresBackend, Queue } from 'bullmq'
import pg from 'pg'
import { expect, onTestFinished, type TestContext, test } from 'vitest'
import type { PerformJob } from '../../plugins/queue/api.ts'
import { config } from '../../plugins/queue/config.ts'
import { openQueue } from '../../plugins/queue/engine/client.ts'
import { project } from '../support/project.ts'
import { eventually, openClient, startPostgres, startRelay } from './support.ts'

const request = (goal = 'Do it.') => ({ repo: 'https://git.example.com/a.git', goal, options: {} })
const done = { status: 'completed', detail: 'Done.' } as const

async function setUp(context: TestContext, settings = {}) {
  const postgres = await startPostgres(context)
  const queue = await openClient(postgres.url, settings)
  async function work(perform: PerformJob, url = postgres.url) {
    const lines: string[] = []
    const own = await openClient(url, settings)
    const worker = await own.work({ perform, concurrency: 1, print: line => lines.push(line) })
    onTestFinished(() => worker.interrupt())
    return { ...worker, lines }
  }
  async function sql(text: string) {
    const client = new pg.Client(postgres.url)
    await client.connect()
    return (await client.query(text).finally(() => client.end())).rows
  }
  const submit = async (goal?: string) => (await queue.submit([{ request: request(goal) }]))[0].id
  return { postgres, queue, work, sql, submit }
}

test('many clients make the tables at once, and a request id gives one job', async context => {
  const { url } = await startPostgres(context)
  const queues = await Promise.all(Array.from({ length: 6 }, () => openClient(url)))
  const submissions = ['a', 'b', 'c'].map(name => ({ request: request(name), requestId: name }))
  const answers = await Promise.all(queues.map(queue => queue.submit(submissions)))
  const ids = answers[0].map(({ id }) => id)
  for (const answer of answers) expect(answer.map(({ id }) => id)).toEqual(ids)

  const [queue] = queues
  const clash = [{ request: request('d') }, { request: request('other'), requestId: 'a' }]
  await expect(queue.submit(clash)).rejects.toThrow(`already belongs to job ${ids[0]}`)
  await expect(queue.submit([{ request: request('a\0') }])).rejects.toThrow('NUL')
  expect(await queue.list({ offset: 1, limit: 1 })).toMatchObject({ total: 3, jobs: [{ id: ids[1] }] })
  expect(await queue.get(ids[2].slice(0, 10))).toMatchObject({ status: 'queued', request: request('c') })
  await expect(queue.get('')).rejects.toThrow('has no job')
  expect((await (await openClient(url, {}, 'other')).list()).total).toBe(0)
})

test('a bad URL is explained without its password', async context => {
  const postgres = await startPostgres(context)
  const refusal = (url?: string) =>
    openQueue({ url, name: 'default', config: config.parse({}) }).then(String, error => error.message)
  const messages = [
    await refusal(undefined),
    await refusal('postgres://me:12/hunter2@127.0.0.1/db'),
    await refusal('mysql://me:hunter2@127.0.0.1/db'),
    await refusal(postgres.url.replace(postgres.password, 'hunter2')),
    await refusal(`${postgres.url}-absent`),
    await postgres.stop().then(() => refusal(postgres.url)),
  ]
  const causes = ['not set', 'percent-encode', 'not a PostgreSQL URL', 'the password in', 'Create that', 'ECONNREFUSED']
  expect(messages).toEqual(causes.map(cause => expect.stringContaining(cause)))
  expect(messages.join()).not.toMatch(new RegExp(`hunter2|${postgres.password}`))
})

test('a job cancelled in the queue never runs, stays listed, and is retried once', async context => {
  const { queue, work, submit } = await setUp(context)
  const id = await submit()
  await expect(queue.retry(id)).rejects.toThrow('is queued')
  expect(await queue.cancel(id)).toMatchObject({ status: 'cancelled' })
  expect((await queue.list({ statuses: ['cancelled'] })).total).toBe(1)
  await Promise.allSettled([queue.retry(id), queue.retry(id)])
  let runs = 0
  await work(async () => ({ ...done, detail: `Run ${++runs}.` }))
  expect(await queue.follow(id)).toMatchObject({ id, run: 2, status: 'completed', detail: 'Run 1.' })
  await expect(queue.retry(id)).rejects.toThrow('is completed')
  expect([runs, (await queue.list()).total]).toEqual([1, 1])
})

test('what is too large or too old is left out, and the job says why', async context => {
  const { postgres, queue, work, submit, sql } = await setUp(context, {
    maxLogMegabytes: 0.001,
    artifactDays: 2 / 86_400,
    // The lines get as long as the lock to be written.
    lockSeconds: 60,
  })
  const patch = Buffer.from([0, 255, 10])
  await work(async ({ report }) => {
    for (let line = 0; line < 2500; line++) report(`${line}\0 ${'x'.repeat(600)}`)
    return { ...done, detail: 'A \0 and half of \ud83d', patch, log: Buffer.alloc(2000) }
  })
  const id = await submit()
  const lines: string[] = []
  expect(await queue.follow(id, { onLine: line => lines.push(line) })).toMatchObject({ status: 'completed' })
  expect([lines.length, lines.at(-1)]).toEqual([2001, expect.stringContaining('Only 2000 lines')])
  expect(lines[0].length).toBeLessThanOrEqual(501)
  await expect(queue.artifact(id, 'log')).rejects.toThrow('2000 bytes are over the worker\'s "maxLogMegabytes"')
  expect(await sql('SELECT patch, log FROM bullmq.dscode_outcome')).toEqual([{ patch, log: null }])

  await eventually(() => expect(queue.artifact(id, 'patch')).rejects.toThrow('The patch expired'))
  await work(async () => done)
  await eventually(async () => expect(await sql('SELECT patch FROM bullmq.dscode_outcome')).toEqual([{ patch: null }]))
  await eventually(async () => expect(await sql(`SELECT 1 FROM bullmq.job WHERE state = 'active'`)).toEqual([]))
  const forgetful = await openClient(postgres.url, { jobDays: 1e-9 })
  const worker = await forgetful.work({ perform: async () => done, concurrency: 1, print() {} })
  await eventually(async () => expect(await sql('SELECT key FROM bullmq.dscode_outcome')).toEqual([]))
  expect((await queue.list()).total).toBe(0)
  await worker.drain()
})

test("junk fails clearly, and a writer's options make no second run", async context => {
  const { postgres, queue, work, sql } = await setUp(context)
  const raw = new Queue('default', { connection: postgres.url }, createPostgresBackend)
  onTestFinished(() => raw.close())
  const data = { format: 1, request: request() }
  await raw.add('x', 'text', { jobId: 'junk' })
  await raw.add('x', { format: 2 }, { jobId: 'newer', timestamp: 9e15 })
  await raw.add('x', { format: 1, request: 7 }, { jobId: 'damaged' })
  await raw.upsertJobScheduler('hourly', { every: 3_600_000 }, { data })
  await raw.add('x', data, { jobId: 'eager', attempts: 5 })
  let runs = 0
  const worker = await work(async () => Promise.reject(new Error(`Run ${++runs} broke.`)))
  await eventually(async () => expect(await raw.getCompletedCount()).toBe(5))
  expect(worker.lines).toContain('eager failed: Run 1 broke.')
  expect((await queue.list({ statuses: ['failed'] })).jobs.map(({ detail }) => detail).sort()).toEqual([
    'Run 1 broke.',
    expect.stringContaining('has format 2'),
    expect.stringContaining('is damaged'),
    expect.stringContaining('not written by dscode'),
    expect.stringContaining('no job that repeats'),
  ])
  await (await raw.getJob('eager'))?.retry('completed')
  await eventually(async () => expect(await raw.getFailedCount()).toBe(1))
  expect(runs).toBe(1)
  await sql("UPDATE bullmq.dscode_outcome SET outcome = '{'")
  await sql(`UPDATE bullmq.job SET opts = '"x"', stacktrace = '7' WHERE id = 'junk'`)
  await sql("UPDATE bullmq.job SET opts = 'null', data = 'null' WHERE id = 'damaged'")
  for (const args of [['list'], ['show', 'newer'], ['show', 'junk']]) {
    const { stdout, stderr } = await project().run(['queue', ...args], { env: postgres.env })
    expect(stdout, stderr).toContain('failed')
  }
  expect(await queue.get('eager')).toMatchObject({ status: 'failed', detail: 'Its result was not written by dscode.' })
})

test('a result that is ready while the database is away is kept', async context => {
  const { postgres, queue, work, submit } = await setUp(context)
  const [first, second] = [await submit(), await submit()]
  let restarted: Promise<void> | undefined
  await work(async ({ report }) => {
    if (restarted) return done
    await postgres.stop('immediate')
    restarted = postgres.start()
    report('Last words.')
    return { ...done, patch: Buffer.from('patch') }
  })
  expect(await eventually(() => queue.follow(second))).toMatchObject({ status: 'completed' })
  expect(await queue.artifact(first, 'patch')).toEqual(Buffer.from('patch'))
  expect(await queue.follow(await submit())).toMatchObject({ status: 'completed' })
})

test('confirm throws on a connection that swallows everything', async context => {
  const { postgres, queue, work, submit } = await setUp(context, { lockSeconds: 2 })
  const relay = await startRelay(postgres)
  let answer: string | undefined
  const id = await submit()
  const worker = await work(async ({ confirm }) => {
    await confirm()
    relay.cut()
    answer = await confirm().then(String, error => error.message)
    return done
  }, relay.url)
  expect(await queue.follow(id)).toMatchObject({ status: 'interrupted' })
  expect(answer).toContain('out of touch')
  relay.mend()
  await eventually(() => expect(worker.lines.join('\n')).toContain('Its result was not stored'))
  expect(await queue.get(id)).toMatchObject({ status: 'interrupted' })
})
