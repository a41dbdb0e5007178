import { expect, test } from 'vitest'
import { PATIENCE, remoteClient } from '../support/hosts.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'

test("/run runs the user's command, bounds and masks its output, tells the model, and can be stopped", async () => {
  const place = project({ 'key.txt': API_KEY })
  const { hosts, model } = await remoteClient(place, says('Seen.'))
  const session = await hosts.open({})
  const run = async command => (await session.command({ line: `/run ${command}` })).text
  expect(await run('echo made > ../outside; echo oops >&2; exit 3')).toBe('oops\n[exit code 3]')
  expect(place.read('../outside')).toBe('made\n')
  expect(await run('cat key.txt; env')).not.toContain(API_KEY)
  const long = await run('seq 1 200000')
  expect(long).toMatch(/^1\n2\n.*characters omitted.*\n200000$/s)
  expect(long.length).toBeLessThan(17_000)

  const other = await hosts.join({ sessionId: session.sessionId })
  const live = []
  await other.follow({
    after: other.openedAt,
    onEvent: ({ type, data }) => type === 'run.output' && live.push(data.text),
  })
  const endless = run('echo begun; sleep 600')
  await expect.poll(() => live.join(''), PATIENCE).toBe('begun\n')
  await other.stop()
  expect(await endless).toBe('begun\n[stopped]')

  expect(model.requests).toEqual([])
  await session.send({ content: 'What happened?' })
  await session.idle()
  expect(JSON.stringify(model.requests[0].messages)).toContain('oops\\n[exit code 3]')
})

test('/retry goes on after a failure and repeats after a success; the plan and /status show the session', async () => {
  const steps = [
    { step: 'Read', status: 'completed' },
    { step: 'Fix', status: 'in_progress' },
  ]
  const { hosts, model } = await remoteClient(project(), [
    says('Hello.'),
    calls('update_plan', { steps }),
    calls('update_plan', { steps: [{ step: 'Fix', status: 'soon' }] }),
    { error: { status: 400, message: 'No.' } },
    says('Done.'),
  ])
  const session = await hosts.open({})
  const command = async line => {
    const result = await session.command({ line })
    await session.idle()
    return result.text
  }
  const lastSent = index => JSON.stringify(model.requests[index].messages.at(-1))
  expect(await command('/retry')).toBe('There is no turn to retry.')
  await session.send({ content: 'Mend it.' })
  await session.idle()
  await command('/retry')
  expect(lastSent(1)).toContain('Mend it.')
  expect(lastSent(2)).toContain('1 of 2 done')
  await command('/retry')
  expect(lastSent(4)).toContain('from where you stopped')
  expect((await session.snapshot()).facts.plan).toEqual(steps)
  expect(await command('/status')).toMatch(new RegExp(`Session: +${session.sessionId}.*Model: +deepseek/`, 's'))
})
