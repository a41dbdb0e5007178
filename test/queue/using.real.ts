import { expect, type TestContext, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { startService } from '../support/service.ts'
import { openPage, textOf } from '../web/support.ts'
import { eventually, startGitServer, startPostgres, startWorker } from './support.ts'
import { queueIn } from './users.ts'

const writesAndCompletes = [
  calls('bash', { command: 'echo logged > logger.txt' }),
  calls('update_goal', { status: 'complete', reason: 'Moved.' }),
  says('Moved to the new logger.'),
]

async function setUp(context: TestContext) {
  const [postgres, server] = [await startPostgres(context), await startGitServer()]
  const { checkout } = server.repository('app')
  async function automation(args: string[]) {
    const { code, stdout, stderr } = await checkout.run(['automation', ...args, '--json'], { env: postgres.env })
    return { code, stderr, ...JSON.parse(stdout || '{}') }
  }
  return { postgres, server, checkout, automation, queue: queueIn(checkout, postgres) }
}

test("a worker's changes and session come here, without the job's rights or test command", async context => {
  const { postgres, server, checkout, queue } = await setUp(context)
  const rights = ['--allow-host', 'registry.example.com', '--allow', 'bash(deploy *)']
  await startWorker(postgres.url, [...server.allow, ...rights], { script: writesAndCompletes })
  const flags = [
    ...rights,
    '--test-cmd',
    'test -f logger.txt && touch ../tested; test -f logger.txt',
    '--max-cost',
    '3',
  ]
  const submitted = await queue(['submit', ...flags, '--wait', '--json', 'move to the new logger'])
  expect(submitted).toMatchObject({ code: 0, stderr: expect.stringContaining('echo logged') })
  const [{ id, sessionId }] = submitted.json.jobs
  expect((await queue(['apply', id, '--json'])).json.files).toEqual(['logger.txt'])
  expect(checkout.read('logger.txt')).toBe('logged\n')

  expect(await queueIn(project(), postgres)(['pull', id])).toMatchObject({ code: 1 })
  const { session } = (await queue(['pull', id, '--json'])).json
  expect(session).toMatchObject({ id: sessionId, workspace: checkout.cwd })
  expect((await queue(['pull', id])).stdout).toContain(`dscode --resume ${sessionId}`)
  expect((await checkout.run(['session', 'export', sessionId])).stdout).toContain('Moved to the new logger.')

  const script = [calls('update_goal', { status: 'complete', reason: 'Again.' }), says('Done.')]
  const resumed = await checkout.run(['loop', '--trust', '--json', '--resume', sessionId, 'go on'], { script })
  expect(resumed.result.goal).toMatchObject({ status: 'complete' })
  expect(resumed.result.goal.testCommand).toBeUndefined()
  expect(JSON.stringify(resumed.model.requests[0].messages)).toContain('echo logged')
  const stored = checkout.events(sessionId).filter(({ type }) => !['epoch', 'user', 'context'].includes(type))
  expect(JSON.stringify(stored)).not.toMatch(/registry\.example|deploy|maxCost|testCommand/)
})

test("an automation's run is a job, and shows like any other", async context => {
  const { postgres, server, checkout, automation, queue } = await setUp(context)
  const create = ['create', 'nightly', '--trust', '--prompt', 'move to the new logger', '--queue', 'night']
  expect((await automation([...create, '--add-dir', '.'])).stderr).toContain('take away --add-dir or the queue')
  expect((await automation([...create, '--timeout', '0.3'])).automation.options.queue).toBe('night')
  expect((await automation(['update', 'nightly', '--sandbox', 'external'])).code).toBe(1)
  expect((await automation(['run', 'nightly'])).run).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('No worker of the queue "night" took it'),
  })

  await automation(['update', 'nightly', '--unset', 'timeout', '--daily-token-budget', '5000000'])
  const limits = ['--queue', 'night', '--token-budget', '1000000', '--timeout', '600']
  await startWorker(postgres.url, [...server.allow, ...limits], { script: writesAndCompletes })
  const { code, run } = await automation(['run', 'nightly'])
  expect({ code, run }).toMatchObject({ code: 0, run: { status: 'completed' } })
  const { jobs } = (await queue(['list', '--queue', 'night', '--json'])).json
  expect(jobs.map(job => job.status)).toEqual(['completed', 'cancelled'])
  const [{ id, usage, request }] = jobs
  expect(request.commit).toBe('main')
  expect(run.detail).toContain(`dscode queue apply ${id} --queue night`)
  expect(run.tokens).toBe(usage.inputTokens + usage.outputTokens)
  expect((await checkout.run(['session', 'export', run.sessionId])).stdout).toContain('Moved to the new logger.')

  await automation(['update', 'nightly', '--daily-token-budget', String(run.tokens)])
  expect((await automation(['run', 'nightly'])).run.status).toBe('skipped')
})

test.for(['SIGINT', 'SIGKILL'] as const)('%s to the process of a run cancels its job', async (signal, context) => {
  const { postgres, checkout, automation, queue } = await setUp(context)
  await automation(['create', 'nightly', '--trust', '--prompt', 'go', '--queue', 'default'])
  const running = await checkout.start(['automation', 'run', 'nightly'], { env: postgres.env })
  const statuses = async () => (await queue(['list', '--json'])).json.jobs.map(job => job.status)
  await eventually(async () => expect(await statuses()).toEqual(['queued']))
  running.child.kill(signal)
  await eventually(async () => expect(await statuses()).toEqual(['cancelled']))
  await running.finished
  expect((await automation(['runs', 'nightly'])).runs[0].status).toBe('interrupted')
})

test("the service says when it lacks the queue's URL, which no session's command gets or shows", async () => {
  const url = 'postgres://db.example.com/jobs'
  const user = project({ 'notes.txt': `${url}\n` })
  await startService(user)
  const create = ['automation', 'create', 'n', '--trust', '--prompt', 'go', '--cron', '@yearly', '--queue', 'default']
  expect((await user.run(create)).stderr).toContain('The service cannot see DSCODE_QUEUE_URL')
  expect((await user.run(['automation', 'run', 'n'])).stdout).toContain('not in a git repository')

  const script = [calls('bash', { command: 'echo "[$DSCODE_QUEUE_URL]"; cat notes.txt' }), says('Done.')]
  const { toolResults } = await user.turn(script, [], { env: { DSCODE_QUEUE_URL: url } })
  expect(toolResults[0].output).toContain('[]\n[secret]')
})

test('the web page saves the queue, and the service hands the run to a worker', async context => {
  const { postgres, server, checkout } = await setUp(context)
  await checkout.run(['trust', 'add'])
  await startWorker(postgres.url, server.allow, { script: writesAndCompletes })
  const env = { ...postgres.env, DEEPSEEK_API_KEY: undefined }
  const { page, origin, click, submit, transcript } = await openPage(context, checkout, { env })
  await page.goto(`${origin}/#/automations`)
  await click('New automation')
  const form = { Name: 'nightly', 'Project folder': checkout.cwd, Prompt: 'Move.', Schedule: 'manual' }
  await submit({ ...form, 'Queue of workers': 'default' })
  await click('Run now')
  await page.getByText('dscode queue apply').waitFor()
  await page.getByText('Open session').click()
  await textOf(transcript).toContain('Moved to the new logger.')
})
