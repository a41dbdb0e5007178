import { expect, test, vi } from 'vitest'
import { bash, requireSandbox, scripts } from '../sandbox/support.ts'
import { listeningHosts, PATIENCE, remoteClient } from '../support/hosts.ts'
import { project, says } from '../support/project.ts'

const STALL = { text: 'Hm', end: 'stall' }

test('a later client inherits neither full access nor passed variables, and its commands see no Host socket', async context => {
  requireSandbox(context)
  const p = project()
  const look = bash(scripts(p)(`echo "token=$MY_TOKEN"; test -S ${p.home}/run/*.sock && echo socket || echo hidden`))
  const { hosts, model } = await remoteClient(p, [look, STALL, look, says('Done.')])
  vi.stubEnv('MY_TOKEN', 'abc')
  const flags = ['--trust', '--access=full-access', '--pass-env=MY_TOKEN']
  const first = await hosts.open({ flags, settings: { permission: 'danger-full-access', passEnv: ['MY_TOKEN'] } })
  await first.send({ content: 'Look.' })
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(2)
  await first.close()

  const second = await hosts.open({ sessionId: first.sessionId, approver: true })
  await second.stop()
  await second.send({ content: 'Look again.' })
  await second.idle()
  const results = p.events(first.sessionId).filter(({ type }) => type === 'tool.result')
  expect(results.map(({ data }) => data.content[0].text)).toEqual([
    expect.stringMatching(/^token=.+\nsocket/),
    expect.stringMatching(/^token=\nhidden/),
  ])
  await second.close()
})

test('full access also ends with its client when the run before had it too', async () => {
  const p = project()
  const { sessionId } = (await p.turn([says('Done.')], ['--access', 'full-access'])).result
  const { hosts, model } = await remoteClient(p, STALL)
  const first = await hosts.open({ sessionId, settings: { permission: 'danger-full-access' } })
  await first.send({ content: 'Go on.' })
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(1)
  await first.close()
  const second = await hosts.open({ sessionId, approver: true })
  expect((await second.snapshot()).facts.permission).not.toBe('danger-full-access')
  await second.close()
})

test('`session rewind` leaves the messages of a crashed session waiting', async () => {
  const p = project()
  const { hosts, model } = await remoteClient(p, STALL)
  const session = await hosts.open({ flags: ['--trust'] })
  await session.send({ content: 'First.' })
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(1)
  await session.send({ content: 'Second.', mode: 'queue' })
  process.kill(listeningHosts(p)[0], 'SIGKILL')
  await session.disconnected

  const preview = await p.run(['session', 'rewind', session.sessionId, '--turn', '1'])
  expect(preview.stdout, preview.stderr).toContain('Add --yes')
  await expect.poll(() => listeningHosts(p), PATIENCE).toEqual([])
  expect(p.events(session.sessionId).filter(({ type }) => type === 'turn.start')).toHaveLength(1)
  expect(p.query('SELECT * FROM inbox WHERE waiting')).toHaveLength(1)
})
