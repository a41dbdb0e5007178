import { expect, type TestContext, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { requireSandbox } from '../sandbox/support.ts'
import { calls, project, says } from '../support/project.ts'
import { eventually, openClient, startGitServer, startPostgres, startRelay, startWorker } from './support.ts'

const SHORT_LOCK = { lockSeconds: 4 }
const write = calls('write', { path: 'new.txt', content: 'new\n' })
const complete = calls('update_goal', { status: 'complete', reason: 'All done.' })
const wholeRun = [write, complete, says('Done.')]

/** A run whose model holds back its second reply until it is released. */
function heldRun() {
  const state = { isReached: false, isHungUp: false }
  let release = () => {}
  const released = new Promise<void>(resolve => {
    release = resolve
  })
  const held: ScriptStep = async ({ response }) => {
    state.isReached = true
    response.on('close', () => {
      state.isHungUp = true
    })
    await released
    return complete
  }
  return {
    script: [write, held, says('Done.')],
    release,
    reached: () => eventually(() => expect(state.isReached).toBe(true)),
    hungUp: () => eventually(() => expect(state.isHungUp).toBe(true)),
  }
}

async function setUp(context: TestContext) {
  requireSandbox(context)
  const [postgres, server] = await Promise.all([startPostgres(context), startGitServer()])
  const repository = server.repository('app')
  const queue = await openClient(postgres.url)
  const request = { repo: repository.url, goal: 'Add new.txt.', options: {}, push: 'result' }
  const submit = async (extra = {}) => (await queue.submit([{ request: { ...request, ...extra } }]))[0].id
  const worker = (script: ScriptStep[], { url = postgres.url, config = {}, flags = [] as string[] } = {}) =>
    startWorker(url, [...server.allow, '--allow-push', '*', ...flags], { script, config })
  const isPushed = () => repository.git('branch', '--list', 'result') !== ''
  return { postgres, queue, submit, worker, isPushed, id: await submit(), run: heldRun() }
}

const printed = (worker: { output: { stdout: string } }, text: string) =>
  eventually(() => expect(worker.output.stdout).toContain(text))

test("a killed worker's job is interrupted with no worker alive, and runs again only by retry", async context => {
  const { queue, id, run, worker, submit, isPushed } = await setUp(context)
  const first = await worker(run.script, { config: SHORT_LOCK })
  await run.reached()
  first.child.kill('SIGKILL')
  expect(await queue.follow(id)).toMatchObject({ status: 'interrupted' })
  await run.hungUp()

  const second = await worker([...wholeRun, ...wholeRun])
  expect(await queue.follow(await submit({ push: undefined }))).toMatchObject({ status: 'completed' })
  expect([second.model.requests.length, (await queue.get(id)).status, isPushed()]).toEqual([3, 'interrupted', false])
  await queue.retry(id)
  expect(await queue.follow(id)).toMatchObject({ status: 'completed', run: 2, pushed: { branch: 'result' } })
})

test('a paused worker wakes, and neither pushes nor changes the result', async context => {
  const { queue, id, run, worker, isPushed } = await setUp(context)
  const paused = await worker(run.script, { config: SHORT_LOCK })
  await run.reached()
  paused.child.kill('SIGSTOP')
  run.release()
  const ended = await queue.follow(id)
  expect(ended.status).toBe('interrupted')
  paused.child.kill('SIGCONT')
  await printed(paused, `${id} interrupted`)
  expect([await queue.get(id), isPushed()]).toEqual([expect.objectContaining({ detail: ended.detail }), false])
  expect((await queue.get(id)).artifacts).toEqual({})
})

test('a worker that is cut off stops the run, and takes jobs again afterwards', async context => {
  const { postgres, queue, id, run, worker, submit, isPushed } = await setUp(context)
  const relay = await startRelay(postgres)
  const cut = await worker([...run.script.slice(0, 2), ...wholeRun], { url: relay.url, config: SHORT_LOCK })
  await run.reached()
  relay.cut()
  await run.hungUp()
  expect(await queue.follow(id)).toMatchObject({ status: 'interrupted' })
  relay.mend()
  expect(await queue.follow(await submit({ push: undefined }))).toMatchObject({ status: 'completed' })
  expect(isPushed()).toBe(false)
  expect(cut.output.stdout + cut.output.stderr).not.toContain(postgres.password)
})

test('a restart of PostgreSQL loses neither a running job nor a queued one', async context => {
  const { postgres, queue, id, run, worker, submit, isPushed } = await setUp(context)
  const waiting = await submit({ push: undefined })
  const busy = await worker([...run.script, ...wholeRun])
  await run.reached()
  await postgres.stop()
  run.release()
  await eventually(() => expect(busy.model.requests).toHaveLength(3))
  await postgres.start()
  for (const each of [id, waiting]) expect(await queue.follow(each)).toMatchObject({ status: 'completed' })
  expect([busy.model.requests.length, isPushed()]).toEqual([6, true])
})

test('cancel stops a running job, which keeps its patch', async context => {
  const { queue, id, run, worker, isPushed } = await setUp(context)
  await worker(run.script)
  await run.reached()
  await expect(queue.retry(id)).rejects.toThrow('is running')
  await queue.cancel(id)
  expect(await queue.follow(id)).toMatchObject({ status: 'cancelled', changedFiles: ['new.txt'] })
  expect([String(await queue.artifact(id, 'patch')), isPushed()]).toEqual([expect.stringContaining('+new'), false])
})

test('SIGTERM lets the running job finish, and takes no other', async context => {
  const { queue, id, run, worker, submit } = await setUp(context)
  const waiting = await submit()
  const stopping = await worker(run.script)
  await run.reached()
  stopping.child.kill('SIGTERM')
  await printed(stopping, 'Taking no more jobs')
  run.release()
  expect(await stopping.finished).toMatchObject({ code: 0, stderr: '' })
  expect([(await queue.get(id)).status, (await queue.get(waiting)).status]).toEqual(['completed', 'queued'])
})

test('the end of the grace interrupts a job, with what it has done', async context => {
  const { queue, id, run, worker } = await setUp(context)
  const stopping = await worker(run.script, { flags: ['--grace', '0.2'] })
  await run.reached()
  stopping.child.kill('SIGTERM')
  expect((await stopping.finished).code).toBe(0)
  expect(await queue.get(id)).toMatchObject({ status: 'interrupted', changedFiles: ['new.txt'] })
})

test('a second signal does not wait for the grace', async context => {
  const { queue, id, run, worker } = await setUp(context)
  const stopping = await worker(run.script, { config: SHORT_LOCK })
  await run.reached()
  stopping.child.kill('SIGTERM')
  await printed(stopping, 'Taking no more jobs')
  stopping.child.kill('SIGINT')
  expect((await stopping.finished).code).toBe(130)
  await run.hungUp()
  expect(await queue.follow(id)).toMatchObject({ status: 'interrupted' })
})

test('a worker without a queue says so', async context => {
  requireSandbox(context)
  const { code, stderr } = await project().run(['worker', '--allow-repo', 'https://git.example.com/*'])
  expect([code, stderr]).toEqual([1, expect.stringContaining('DSCODE_QUEUE_URL is not set')])
})
