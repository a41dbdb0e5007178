import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { completes } from '../support/service.ts'

function place() {
  const here = project()
  async function automation(args, options) {
    const { code, stdout, stderr, model } = await here.run(['automation', ...args, '--json'], options)
    return { code, stderr, model, ...JSON.parse(stdout || '{}') }
  }
  return {
    ...here,
    automation,
    create: (...flags) => automation(['create', 'job', '--trust', '--prompt', 'Tidy up.', ...flags]),
  }
}

test('a run is a goal in a session of its own, with stored patches, untrusted data and no approvals', async () => {
  const { automation, create, write, run, events, exists } = place()
  write(
    '../tool.mjs',
    `export default { needs: ['tools'], setup({ tools }) {
    tools.add({ name: 'deploy', description: 'Deploys.', parameters: { type: 'object' }, effect: 'network', run: () => 'deployed' }) } }`,
  )
  const patch = write(
    '../patch.yml',
    '- insert: [{ id: tool, name: ./tool.mjs }]\n- { id: exec, config: { approveAll: true } }\n',
  )
  const created = await create(
    '--patch',
    patch,
    '--test-cmd',
    'touch tested',
    '--sandbox',
    'external',
    '--permission',
    'danger-full-access',
  )
  expect([created.code, created.stderr]).toEqual([0, ''])
  rmSync(patch)
  const payload = '{"title": "a: b # c \u2028 \u0085 \u007f 😀 \\\\"}'
  const first = await automation(['run', 'job', '--event', '-'], { stdin: payload, script: completes })
  expect(first).toMatchObject({ code: 0, run: { status: 'completed', trigger: 'event', prompt: 'Tidy up.' } })
  expect(first.run.tokens).toBeGreaterThan(0)
  expect(exists('tested')).toBe(true)
  const sent = first.model.requests[0].messages.map(({ content }) => content).join('\n')
  expect(/<(untrusted-\w+) source="event">.*?\n\n(.*)\n<\/\1>/s.exec(sent)?.[2]).toBe(payload)
  expect(events(first.run.sessionId).find(({ type }) => type === 'inbox').actor).toBe(
    `automation:${created.automation.id}`,
  )

  const updated = await automation(['update', 'job', '--prompt', 'Deploy.', '--unset', 'permission'], { cwd: '/' })
  expect(updated.automation.workspace).toBe(created.automation.workspace)
  const script = [calls('deploy'), calls('update_goal', { status: 'blocked', reason: 'No approval.' }), says('Stuck.')]
  const second = await automation(['run', 'job'], { script })
  expect(second).toMatchObject({
    code: 3,
    run: { status: 'blocked', detail: 'No approval.\nStuck.\nDenied: deploy.' },
  })

  const deleteSession = () => run(['session', 'delete', first.run.sessionId, '--yes'])
  expect((await deleteSession()).stderr).toContain('a run of the automation "job"')
  expect((await automation(['delete', 'job'])).automation.status).toBe('retired')
  expect((await automation(['runs', 'job'])).runs.map(({ prompt }) => prompt)).toEqual(['Deploy.', 'Tidy up.'])
  expect((await deleteSession()).code).toBe(0)
})

test('two callers with one request id get one run, even of a disabled automation', async () => {
  const { automation, create, query } = place()
  const { stderr } = await create('--schedule', 'cron', '--cron', '0 3 * * *')
  expect(stderr).toContain('The service is not running')
  expect((await automation(['disable', 'job'])).automation).toMatchObject({ status: 'disabled', nextRunAt: null })
  const [a, b] = await Promise.all(
    [1, 2].map(() => automation(['run', 'job', '--request-id', 'k'], { script: completes })),
  )
  expect([a.code, b.code, a.run.status]).toEqual([0, 0, 'completed'])
  expect(b.run).toEqual(a.run)
  expect(query('SELECT id FROM sessions')).toHaveLength(1)
})

test('a restore turns schedules off', async () => {
  const { automation, create, run } = place()
  await create('--interval-seconds', '60')
  await run(['backup', '../backup'])
  await run(['restore', '../backup'])
  expect((await automation(['show', 'job'])).automation).toMatchObject({ status: 'disabled', nextRunAt: null })
})

test('a run past its time limit fails', async () => {
  const { automation, create } = place()
  await create('--timeout', '0.5')
  const { code, run } = await automation(['run', 'job'], { script: { end: 'stall' } })
  expect([code, run.status]).toEqual([1, 'failed'])
  expect(run.detail).toContain('time limit')
})

test('bad flags are refused, and an ordinary run makes no tables', async () => {
  const { create, turn, query, patch } = place()
  await turn(says('Hello.'))
  expect(query("SELECT owner FROM migrations WHERE owner IN ('automations', 'service')")).toEqual([])
  expect((await create('--deny', 'bash(git')).stderr).toContain('--deny takes TOOL')
  expect((await create('--schedule', 'manual', '--cron', '0 3 * * *')).stderr).toContain('go only with --schedule cron')
  expect((await create(...patch([{ id: 'shel', disabled: true }]))).stderr).toMatch(/patch.json:1.*"shel"/)
  expect((await create(...patch([{ id: 'shell', config: { timeout: 5 } }]))).stderr).toContain('bad config for "shell"')
})

test('a schedule keeps its time zone, a run its model and limits, and runs come in pages', async () => {
  const { automation, create } = place()
  const schedule = ['--schedule', 'cron', '--cron', '0 9 * * *', '--timezone', 'Asia/Tokyo']
  await create(...schedule, '--workspace', '.', '--model', 'deepseek-v4-pro', '--effort', 'max', '--max-turns', '1')
  await automation(['disable', 'job'])
  const enabled = (await automation(['enable', 'job'])).automation
  expect([enabled.status, new Date(enabled.nextRunAt).getUTCHours()]).toEqual(['enabled', 0])
  const cut = await automation(['run', 'job'], { script: [says('Not yet.')] })
  expect([cut.code, cut.model.requests]).toMatchObject([3, [{ model: 'deepseek-v4-pro', reasoning_effort: 'max' }]])
  const done = await automation(['run', 'job'], { script: completes })
  const page = offset => automation(['runs', 'job', '--limit', '1', '--offset', offset])
  expect(await page('0')).toMatchObject({ runs: [{ id: done.run.id }], hasMore: true, nextOffset: 1 })
  expect(await page('1')).toMatchObject({ runs: [{ id: cut.run.id }], hasMore: false })
})
