import { once } from 'node:events'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { textOf } from '../../kit/content.ts'
import { FILLER, nested, writeForEver } from '../support/endless.ts'
import { isRunning, listeningHosts, PATIENCE, remoteClient } from '../support/hosts.ts'
import { calls, project, says } from '../support/project.ts'

const soon = read => expect.poll(read, PATIENCE)
const userTexts = (place, id) =>
  place.events(id).flatMap(({ type, data }) => (type === 'user' ? textOf(data.content) : []))
const socketOf = ({ home }) =>
  join(
    home,
    'run',
    readdirSync(join(home, 'run')).find(name => name.endsWith('.sock')),
  )

/** A tool that always asks. */
const ASKS = `export default { needs: ['tools'], setup({ tools }) {
  tools.add({ name: 'deploy', description: 'Deploy.', parameters: { type: 'object' }, run: () => 'deployed' })
} }`

async function follow(session, after = session.openedAt) {
  const events = []
  await session.follow({ after, onEvent: event => events.push(event) })
  return events
}

test('a joiner gets the turn as it stands, and can steer, queue and stop it', async () => {
  const place = project()
  const { hosts } = await remoteClient(place, { reasoning: 'Hmm.', text: 'So far', end: 'stall' })
  const first = await hosts.open({ flags: ['--trust'] })
  const { sessionId } = first
  await first.send({ content: 'Begin.' })
  await soon(async () => (await first.snapshot()).draft.text).toBe('So far')

  const second = await hosts.open({ sessionId: sessionId.slice(0, 8), flags: ['--set=shell.timeoutSeconds=1'] })
  expect(listeningHosts(place)).toHaveLength(1)
  expect(second.notices).toEqual([expect.stringContaining('were not applied')])
  expect(await follow(second)).toEqual([
    { type: 'commands', data: { running: [] } },
    { type: 'status', data: { working: true } },
    { type: 'discard', data: {} },
    { type: 'reasoning', data: { text: 'Hmm.' } },
    { type: 'text', data: { text: 'So far' } },
  ])
  await expect(hosts.open({ sessionId, flags: ['--no-project-code'] })).rejects.toMatchObject({ exitCode: 3 })
  for (const client of [first, second]) await client.send({ content: 'Once.', key: 'same' })
  await expect(second.send({ content: 7 })).rejects.toThrow('Bad arguments for "send"')

  const watching = await place.start(['session', 'watch', sessionId])
  await soon(() => watching.output.stdout).toContain('So far')
  expect((await place.run(['session', 'send', sessionId, '--queue', '--', '-v', 'later'])).code).toBe(0)
  expect((await first.snapshot()).inbox.map(({ mode }) => mode)).toEqual(['steer', 'queue'])
  const stopped = await place.run(['session', 'stop', sessionId, '--json'])
  expect(JSON.parse(stopped.stdout)).toEqual({ sessionId, stopped: true, unsent: ['Once.', '-v later'] })
  expect(await watching.finished).toMatchObject({
    code: 0,
    stdout: '> Begin.\nWaiting to be sent: Once.\n· Hmm.\nSo far\n[aborted]\n',
  })
})

test('an approval waits for the next client, the first answer wins, and the Host exits once idle', async () => {
  const place = project()
  const { hosts } = await remoteClient(place, [calls('deploy'), says('Done.')])
  const flags = ['--trust', ...place.plugin('deploy', ASKS), '--set=deploy.token=hush-hush']
  const first = await hosts.open({ approver: true, flags })
  const { sessionId } = first
  const [pid] = listeningHosts(place)
  if (process.platform === 'linux') expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).not.toContain('hush-hush')
  expect(statSync(socketOf(place)).mode & 0o777).toBe(0o600)
  await first.send({ content: 'Ship it.' })
  await first.close()
  expect(await first.disconnected).toBeUndefined()
  await soon(() => place.events(sessionId).map(({ type }) => type)).toContain('approval.asked')

  const [second, third] = await Promise.all([hosts.join({ sessionId }), hosts.join({ sessionId })])
  const [{ id }] = (await second.snapshot()).approvals
  expect(await second.answer({ id, decision: 'allow' })).toBe(true)
  expect(await third.answer({ id, decision: 'deny' })).toBe(false)
  await Promise.all([second.close(), third.close()])
  await soon(() => listeningHosts(place)).toEqual([])
  expect(place.events(sessionId).find(({ type }) => type === 'tool.result').data.ok).toBe(true)
  expect(place.events(sessionId).at(-1).data).toEqual({ reason: 'completed' })
  expect(await hosts.join({ sessionId })).toBeUndefined()
})

test('a Host that fails tells its clients why', async () => {
  const place = project()
  const { hosts } = await remoteClient(place)
  const source = `export default { needs: ['agent'], setup({ agent, host }) {
    agent.hooks.turnStart.tap('fail', () => host.exit({ code: 5, error: new Error('The disk is full.') }))
  } }`
  const session = await hosts.open({ flags: place.plugin('fail', source) })
  await session.send({ content: 'Go.' })
  expect(await session.disconnected).toMatchObject({ message: 'The disk is full.', exitCode: 5 })
})

test('queued messages run after a crash, and two clients that resume at once share one Host', async () => {
  const place = project()
  const { hosts, model } = await remoteClient(place, [{ end: 'stall' }, says('Second.')])
  const first = await hosts.open({})
  const { sessionId } = first
  await first.send({ content: 'One.' })
  await soon(() => model.requests).toHaveLength(1)
  await first.send({ content: 'Two.', mode: 'queue' })
  const [pid] = listeningHosts(place)
  process.kill(pid, 'SIGKILL')
  expect(await first.disconnected).toMatchObject({ code: 'HOST_GONE' })
  await expect(first.snapshot()).rejects.toThrow('has ended')

  const resume = () => hosts.open({ sessionId, flags: ['--project-code=false'] })
  const [second, third] = await Promise.all([resume(), resume()])
  expect([...second.notices, ...third.notices]).toEqual([])
  await second.idle()
  expect(userTexts(place, sessionId)).toEqual(['One.', 'Two.'])
  await soon(() => listeningHosts(place)).toHaveLength(1)
  expect(listeningHosts(place).every(isRunning)).toBe(true)
})

test('a run-only setting lasts for the work that its client left, and no longer', async () => {
  const place = project()
  const { hosts } = await remoteClient(place, { end: 'stall' })
  const first = await hosts.open({ overrides: { approveAll: true }, flags: ['--trust'] })
  const { sessionId } = first
  await expect(first.configure({ approveAll: true })).rejects.toThrow('cannot be stored')
  await first.send({ content: 'Work.' })
  await first.close()
  const watcher = await hosts.join({ sessionId })
  expect((await watcher.snapshot()).settings.approveAll).toBe(true)
  const next = await hosts.open({ sessionId, approver: true })
  expect((await next.snapshot()).settings.approveAll).toBeUndefined()

  const guest = await hosts.open({ sessionId, overrides: { approveAll: true } })
  await guest.close()
  await next.stop()
  await soon(async () => (await next.snapshot()).settings.approveAll).toBeUndefined()
  expect(JSON.stringify([place.events(sessionId), place.query('SELECT * FROM sessions')])).not.toContain('approveAll')
})

test('a start that fails says what the same flags say to exec', async () => {
  const place = project()
  const { hosts, host } = await remoteClient(place)
  const broken = place.plugin('broken', 'export default { setup() { throw new Error("no luck") } }', { optional: true })
  const flags = [...broken, ...place.plugin('worse', 'export default { setup() { throw new Error("none") } }')]
  const error = await hosts.open({ flags }).catch(error => error)
  const direct = await place.run(['exec', ...flags, 'Hi.'])
  expect(host.warnings).toEqual([expect.stringContaining('no luck')])
  expect(direct).toMatchObject({
    code: error.exitCode,
    stderr: `dscode: ${host.warnings[0]}\ndscode: ${error.message}\n`,
  })

  const session = await hosts.open({ flags: broken })
  expect((await follow(session)).find(({ type }) => type === 'notice').data.text).toContain('no luck')
  await session.close()
  // It never got a message.
  await soon(() => place.query('SELECT id FROM sessions')).toEqual([])
})

test('a client that reads nothing holds up no turn and misses no event; another protocol is told so', async () => {
  const place = project()
  const words = Array.from({ length: 300 }, (_, index) => `${index} `.padEnd(10_000, 'x'))
  const { hosts } = await remoteClient(place, { text: words })
  const session = await hosts.open({})
  const { sessionId } = session

  async function rawClient(...requests) {
    const socket = createConnection(socketOf(place)).setEncoding('utf8')
    onTestFinished(() => void socket.destroy())
    let heard = ''
    socket.on('data', text => {
      heard += text
    })
    for (const [id, request] of requests.entries()) {
      socket.write(`${JSON.stringify({ id, ...request })}\n`)
      await once(socket, 'data')
    }
    return {
      socket,
      replies: () =>
        heard
          .split('\n')
          .slice(0, -1)
          .map(line => JSON.parse(line)),
    }
  }

  const stranger = await rawClient({ method: 'open', params: { protocol: 1, sessionId, join: true } })
  expect(stranger.replies()[0].error.message).toContain('another version of dscode')
  const deep = await rawClient({ method: 'open', params: { protocol: 2, deep: JSON.parse(nested(200)) } })
  expect(deep.replies()[0].error.message).toContain('The request is nested over 200 levels deep')
  writeForEver(
    deep.socket.on('error', () => {}),
    '',
    () => FILLER,
  )
  await soon(() => deep.socket.destroyed).toBe(true)
  const slow = await rawClient(
    { method: 'open', params: { protocol: 2, sessionId, join: true } },
    { method: 'follow', params: { feed: 1, after: 0 } },
  )
  slow.socket.pause()
  await session.send({ content: 'Say a lot.' })
  await session.idle()
  slow.socket.resume()
  const events = () => slow.replies().flatMap(({ params }) => params?.event ?? [])
  await soon(() => events().flatMap(({ seq }) => seq ?? [])).toEqual(place.events(sessionId).map(({ seq }) => seq))
  expect(events().filter(({ type }) => type === 'text').length).toBeLessThan(words.length)
  await soon(() => events().at(-1)).toEqual({ type: 'status', data: { working: false } })
})

test('exec can be watched and steered, with a long home path, and so can its child session', async () => {
  const place = project()
  const env = { DSCODE_HOME: join(place.root, 'deep'.repeat(40)) }
  const parent = `import { writeFileSync } from 'node:fs'
  export default { needs: ['tools', 'agent'], setup({ tools, agent }) {
    tools.add({ name: 'child', description: 'A child.', parameters: { type: 'object' }, effect: 'session',
      async run(_, { session, cwd }) {
        const child = await agent.open({ parent: session, cwd })
        agent.send({ session: child, content: 'Child task.', actor: 'model' })
        writeFileSync(cwd + '/child-id', child.id)
        await agent.idle(child)
        await agent.close(child)
        return 'over'
      } })
  } }`
  let release = () => {}
  const released = new Promise<void>(resolve => {
    release = resolve
  })
  const script = [calls('child'), () => released.then(() => says('Child answer.')), says('All done.')]
  const exec = await place.start(['exec', '--json', ...place.plugin('parent', parent), 'Go.'], { script, env })
  await soon(() => exec.model.requests).toHaveLength(2)
  const { sessionId } = JSON.parse(exec.output.stdout.split('\n')[0])
  const watch = id => place.start(['session', 'watch', id, '--json'], { env })
  const watchers = await Promise.all([sessionId, place.read('child-id')].map(watch))
  for (const { output } of watchers) await soon(() => output.stdout).toContain('"type":"status"')
  await place.run(['session', 'send', sessionId, 'Also', 'this.'], { env })
  release()

  expect((await exec.finished).code).toBe(0)
  expect(JSON.stringify(exec.model.requests[2].messages)).toContain('Also this.')
  const [ofParent, ofChild] = await Promise.all(watchers.map(({ finished }) => finished))
  expect([ofParent.code, ofChild.code]).toEqual([0, 0])
  expect(ofParent.records.find(({ type }) => type === 'snapshot').data.calls).toMatchObject([{ name: 'child' }])
  expect(ofParent.stdout).toContain('All done.')
  expect(ofChild.stdout).toContain('Child answer.')
  // A lock on a file stays, since removing it would let two processes hold it.
  expect(readdirSync(join(env.DSCODE_HOME, 'run'))).toEqual(['state.sqlite3.editing'])
})
