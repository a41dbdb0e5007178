// Questions from servers, mentions of their resources, and the revision that has no handshake.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { PATIENCE, remoteClient } from '../support/hosts.ts'
import { calls, says } from '../support/project.ts'
import { desk } from '../tui/support.ts'
import { call, mcpProject, named, node, real } from './support.ts'

const entry = (p, era: string, more = {}) => ({
  ...node(join(import.meta.dirname, 'new-server.mjs'), era, join(p.cwd, 's.json.log')),
  approval: 'auto',
  ...more,
})

function withServer(era: string, more = {}) {
  const p = mcpProject()
  p.configure({ s: entry(p, era, more) })
  return p
}

/** A session in a detached Host, with a person at it. */
async function attended(p, script) {
  await p.run(['mcp', 'test', 's'])
  const { hosts, model } = await remoteClient(p, script)
  const session = await hosts.open({ flags: ['--trust'], approver: true, answersQuestions: true })
  await session.send({ content: 'Go.' })
  const waiting = async () => (await session.snapshot()).facts.questions ?? []
  async function answer(values?: string[], thinkMs = 0) {
    await expect.poll(waiting, PATIENCE).toHaveLength(1)
    const [question] = await waiting()
    await sleep(thinkMs)
    await session.reply({ id: question.id, values })
    return question
  }
  const results = async () => {
    await session.idle()
    return model.requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : []))
  }
  return { session, waiting, answer, results }
}

test.for(['old', 'only'])('a form is asked field by field, checked, and outside the time limit (%s)', async era => {
  const p = withServer(era, { toolTimeoutSeconds: 2 })
  const script = [calls('mcp__s__form'), calls('mcp__s__page'), calls('mcp__s__form'), says('Done.')]
  const { answer, results } = await attended(p, script)
  expect(await answer(['nobody'], 2500)).toMatchObject({
    title: 'The MCP server "s" asks (1 of 5): email',
    detail: expect.stringContaining('Who signs up?'),
  })
  expect((await answer([''])).detail).toContain('must match format "email"')
  expect((await answer(['a@b.example'])).detail).toContain('It needs an answer.')
  expect((await answer(['0'])).detail).toContain('An empty answer gives 2.')
  expect((await answer([''])).detail).toContain('must be >= 1')
  expect((await answer(['Free'])).options.map(({ label }) => label)).toEqual(['Paid', 'Free'])
  expect((await answer(['audit'])).kind).toBe('several')
  expect((await answer([''])).detail).toContain("stored in the session's log")
  expect((await answer(['Send'])).detail).toContain('plan: Free')
  expect((await answer(['I have opened it'])).detail).toContain('https://pay.example/1')
  await answer(undefined)
  expect((await results()).map(text => JSON.parse(text))).toEqual([
    { action: 'accept', content: { email: 'a@b.example', seats: 2, plan: 'free', extras: ['audit'] } },
    { action: 'accept' },
    { action: 'decline' },
  ])
})

test('a whole form is one notification', async () => {
  const p = withServer('only')
  p.write(join(p.home, 'hooks.json'), JSON.stringify({ Notification: [{ hooks: [{ command: 'echo >> told' }] }] }))
  const { answer, waiting } = await attended(p, [calls('mcp__s__form')])
  await expect.poll(() => p.exists('told'), PATIENCE).toBe(true)
  await answer(['a@b.example'])
  await answer(['3'], 1500)
  await expect.poll(waiting, PATIENCE).toHaveLength(1)
  expect(p.read('told')).toBe('\n')
})

test.for(['old', 'only'])('stopping the turn takes its question away (%s)', async era => {
  const { session, waiting } = await attended(withServer(era), [calls('mcp__s__form')])
  await expect.poll(waiting, PATIENCE).toHaveLength(1)
  await session.stop()
  await expect.poll(waiting, PATIENCE).toEqual([])
})

test('a server of 2026-07-28 alone starts once, is declined when nobody is there, and tells of new tools', async () => {
  const p = withServer('only')
  const run = await p.unattended([...['form', 'grow', 'grown'].map(name => calls(`mcp__s__${name}`)), says('Done.')])
  expect(run.toolResults.map(({ output }) => output)).toEqual(['{"action":"decline"}', 'grew', 'grown'])
  expect(run.notices).toContainEqual(expect.stringMatching(/"s" asked a question.*declined: Who signs up\?/))
  expect(p.pids('s')).toHaveLength(1)
})

test('the real test server is declined too, and its task and structured result still arrive', async () => {
  const p = mcpProject()
  p.configure({ s: { ...node(real('everything')), approval: 'auto', toolTimeoutSeconds: 3 } })
  const wanted = [
    call('mcp__s__trigger-elicitation-request'),
    call('mcp__s__simulate-research-query', { topic: 'owls' }),
    call('mcp__s__get-structured-content', { location: 'Chicago' }),
  ]
  const [form, task, weather] = (await p.unattended([{ calls: wanted }, says('Done.')])).toolResults
  expect(form.output).toContain('declined')
  expect(task).toMatchObject({ ok: true, output: expect.stringContaining('owls') })
  expect(JSON.parse(weather.output)).toHaveProperty('temperature')
})

test('only what the user typed attaches a resource, within limits and rules', async () => {
  const p = withServer('only', { approval: 'prompt' })
  async function sent(args: string[], stdin?: string) {
    const run = await p.run(['exec', '--json', ...p.waiting(), ...args], { script: says('Done.'), stdin })
    return { text: JSON.stringify(run.model.requests[0].messages), notices: run.notices.join('\n') }
  }
  const typed = await sent(['Read @s:note://plan, @s:note://big, @s:note://none and @t:note://plan.'])
  expect(typed.text).toMatch(/<untrusted-\w+ source=[^<]*Ship on Friday/)
  expect(typed.notices).toContain('@s:note://big was not attached: it is larger than 100 KB.')
  expect(typed.notices).toContain('@s:note://none was not attached')
  expect(typed.notices).toContain('no MCP server "t"')
  for (const rule of ['mcp__s', 'mcp__s__*']) {
    const denied = await sent(['--deny', rule, 'Read @s:note://plan'])
    expect(denied.notices).toContain('a rule denies mcp__s__read_resource')
    expect(denied.text).not.toContain('Friday')
  }
  for (const [args, stdin] of [
    [['Look.'], '@s:note://plan'],
    [[], '@s:note://plan'],
    [['Is `see @s:note://plan` it?']],
    [['/mcp__s__sly']],
  ]) {
    const { text } = await sent(args, stdin)
    expect(text).toContain('@s:note://plan')
    expect(text).not.toContain('Friday')
  }
})

test('the TUI completes a resource, attaches it, and shows a question', async context => {
  const d = await desk(context, [calls('mcp__s__page'), says('All done.')])
  d.write(join(d.home, 'mcp.json'), JSON.stringify({ s: entry(d, 'only') }))
  await d.run(['trust', 'add', '--yes'])
  await d.run(['mcp', 'test', 's'])
  const terminal = d.open()
  await terminal.ready()
  terminal.type('Read @s:pla')
  await terminal.shows('The plan note')
  terminal.type('\t')
  await terminal.shows('› Read @s:note://plan')
  terminal.type('\r')
  await terminal.shows('https://pay.example/1')
  await terminal.shows('enter confirm')
  await terminal.hides('matches no file')
  await terminal.hides('Fulfilling input')
  terminal.type('\r')
  await terminal.shows('All done.')
  expect(d.sent().join()).toContain('Ship on Friday.')
})

test('unused keys are named once, and doctor lists them', async () => {
  const p = mcpProject()
  const more = { headersHelper: 'x', autoApprove: ['a'], alwaysAllow: [], oauth: { scopes: 'a b', issuer: 'x' } }
  p.write('.mcp.json', JSON.stringify({ mcpServers: { s: { ...p.server('s', { tools: named('a') }), ...more } } }))
  const line = 'Not used from .mcp.json: s.headersHelper, s.autoApprove, s.oauth.issuer.'
  await p.run(['trust', 'add', '--yes'])
  expect((await p.run(['doctor'])).stdout).toContain(line)
  const [first, second] = [await p.unattended(says('Done.')), await p.unattended(says('Done.'))]
  expect(first.stdout + first.stderr).toContain(line)
  expect(second.stdout + second.stderr).not.toContain('headersHelper')
})
