import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { listeningHosts, PATIENCE } from '../support/hosts.ts'
import { API_KEY, calls, project, ROOT, says } from '../support/project.ts'
import { editor } from './support.ts'

const SLOW = { timeout: 120_000 }
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const failure = (code, text) => ({ code, message: expect.stringContaining(text) })

test('a first session: trust, streaming, a diff to approve, a plan, commands and a replay', SLOW, async () => {
  const place = project({
    'a b.txt': 'one\ntwo\n',
    '.dscode/config.yml': '- insert: [{ id: hello, name: ./hello.mjs }]\n',
    '.dscode/hello.mjs': `export default { needs: ['commands'], setup({ commands }) {
      commands.add({ name: 'grüße.de', description: 'Greets', run: () => 'from the project' }) } }`,
  })
  const file = join(place.cwd, 'a b.txt')
  const script = [
    { reasoning: 'Hmm.', ...calls('update_plan', { steps: [{ step: 'Edit', status: 'in_progress' }] }) },
    calls('read', { path: 'a b.txt' }),
    calls('edit', { path: 'a b.txt', old_string: 'two', new_string: '二' }),
    calls('write', { path: 'no.txt', content: 'no' }),
    { text: ['All ', 'done.'] },
    says('Second answer.'),
  ]
  const zed = await editor(place, { script, args: ['--permission', 'ask', '--effort', 'low'] })
  const { sessionId, modes, configOptions } = await zed.open()
  expect(modes.currentModeId).toBe('read-only')
  expect(modes.availableModes).toHaveLength(5)
  expect(configOptions.find(({ id }) => id === 'effort').currentValue).toBe('low')

  zed.answers.push('Yes, trust it', 'Allow once', 'Deny')
  const reason = await zed.prompt(sessionId, [
    { type: 'text', text: 'Fix ' },
    { type: 'resource_link', name: 'a b.txt', uri: pathToFileURL(file).href },
    { type: 'resource', resource: { uri: `${pathToFileURL(join(place.cwd, 'new.ts'))}#L1:2`, text: 'unsaved' } },
    { type: 'image', mimeType: 'image/png', data: PNG },
  ])
  expect(reason).toBe('end_turn')
  expect(place.events(sessionId).find(({ type }) => type === 'user').data.content).toEqual([
    { type: 'text', text: 'Fix a b.txt new.ts#L1:2' },
    { type: 'text', text: '<file path="new.ts#L1:2">\nunsaved\n</file>' },
    { type: 'image', mediaType: 'image/png', data: PNG },
  ])
  expect([place.read('a b.txt'), place.exists('no.txt'), zed.mode()]).toEqual(['one\n二\n', false, 'ask'])
  const diff = { type: 'diff', path: file, oldText: 'one\ntwo\n', newText: 'one\n二\n' }
  const edit = zed.of('tool_call').find(({ kind }) => kind === 'edit')
  expect(edit.locations).toEqual([{ path: file }])
  expect(zed.questions[1].toolCall).toMatchObject({ toolCallId: edit.toolCallId, content: [{}, diff] })
  expect(zed.questions[2].toolCall.content[1]).toMatchObject({ oldText: null, newText: 'no' })
  const edited = {
    sessionUpdate: 'tool_call_update',
    toolCallId: edit.toolCallId,
    status: 'completed',
    content: [diff],
  }
  expect(zed.updates).toContainEqual(edited)
  expect(zed.of('plan')[0].entries).toEqual([{ content: 'Edit', status: 'in_progress', priority: 'medium' }])
  expect(zed.of('agent_message_chunk').slice(-2)).toMatchObject([{ content: { text: 'All ' } }, {}])
  expect([zed.said('agent_thought_chunk'), zed.said('user_message_chunk')]).toEqual(['Hmm.', ''])

  expect(zed.of('available_commands_update').at(-1).availableCommands).toContainEqual({
    name: 'grüße.de',
    description: 'Greets',
  })
  zed.answers.push('high')
  for (const line of ['/grüße.de', '/diff', '/nope', '/effort'])
    expect(await zed.prompt(sessionId, line)).toBe('end_turn')
  expect(zed.said()).toMatch(/from the project.*```diff.*\+二.*no command `\/nope`.*effort is now high/s)
  await zed.prompt(sessionId, '/etc/hosts is a path')
  const { sessions } = await zed.agent.request('session/list', { cwd: place.cwd })
  expect(sessions).toMatchObject([{ sessionId, cwd: place.cwd, title: expect.stringContaining('Fix a b.txt') }])

  await zed.agent.request('session/close', { sessionId })
  await expect.poll(() => listeningHosts(place), PATIENCE).toEqual([])
  zed.updates.length = 0
  place.write('.dscode/hello.mjs', place.read('.dscode/hello.mjs').replace('from the project', 'changed since'))
  const loaded = await zed.load(sessionId)
  expect(loaded.configOptions.find(({ id }) => id === 'effort').currentValue).toBe('high')
  expect(zed.said('user_message_chunk')).toBe('Fix a b.txt new.ts#L1:2/grüße.de/diff/effort high/etc/hosts is a path')
  expect(zed.said()).toMatch(/All done\..*Second answer\./s)
  expect(zed.updates).toContainEqual(edited)
  zed.answers.push('Yes, use them as shown')
  await zed.prompt(sessionId, '/grüße.de')
  expect(JSON.stringify(zed.questions.at(-1).toolCall)).toContain('changed since')
  expect(zed.said()).toContain('changed since')

  const messages = zed.lines().map(line => JSON.parse(line))
  expect(messages.every(({ jsonrpc }) => jsonrpc === '2.0')).toBe(true)
  // Nothing about the session comes before the editor has been told its id.
  expect(messages[1].result.sessionId).toBe(sessionId)
})

test('no key, bad requests, and modes that need a yes', SLOW, async () => {
  const place = project()
  const env = { DEEPSEEK_API_KEY: undefined }
  const script = [
    calls('write', { path: 'x', content: 'x' }),
    says('Refused.'),
    { error: { status: 400, message: 'no such model' } },
  ]
  const zed = await editor(place, { script, env })
  expect(zed.hello.authMethods).toMatchObject([{ type: 'terminal', args: ['--login'] }])
  await expect(zed.open()).rejects.toMatchObject(failure(-32000, 'dscode init'))
  expect(await place.run(['acp', '--login'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no terminal to ask on'),
  })
  await place.run(['init', '--api-key'], { env, stdin: API_KEY })

  await expect(zed.open({ cwd: 'here' })).rejects.toMatchObject(failure(-32602, 'absolute'))
  await expect(zed.load('unknown')).rejects.toMatchObject(failure(-32002, 'unknown'))
  const { sessionId } = await zed.open()
  const notImage = [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }]
  await expect(zed.prompt(sessionId, notImage)).rejects.toMatchObject(failure(-32602, 'not a PNG'))
  await expect(zed.prompt(sessionId, ' ')).rejects.toMatchObject(failure(-32602, 'empty'))

  zed.answers.push('No, only read it')
  expect(await zed.prompt(sessionId, 'Write.')).toBe('end_turn')
  expect(place.exists('x')).toBe(false)
  await expect(zed.prompt(sessionId, 'Again.')).rejects.toMatchObject(failure(-32603, 'no such model'))
  expect(zed.questions).toHaveLength(1)

  const setMode = modeId => zed.agent.request('session/set_mode', { sessionId, modeId })
  await expect(setMode('yolo')).rejects.toMatchObject(failure(-32602, 'workspace-write'))
  zed.answers.push('No, only read it', 'Yes, trust it', 'No, keep things as they are', 'Yes, give full access')
  await expect(setMode('ask')).rejects.toMatchObject(failure(-32603, 'trusted folder'))
  await expect(setMode('danger-full-access')).rejects.toMatchObject(failure(-32603, 'not confirmed'))
  expect(zed.mode()).not.toBe('danger-full-access')
  await zed.agent.request('session/set_config_option', { sessionId, configId: 'mode', value: 'danger-full-access' })
  expect([zed.mode(), zed.answers]).toEqual(['danger-full-access', []])
  await zed.agent.request('session/close', { sessionId })
  expect((await zed.load(sessionId)).modes.currentModeId).not.toBe('danger-full-access')
})

test("cancelling, a Host that dies, the editor's MCP server, and an editor that leaves", SLOW, async () => {
  const place = project()
  const write = calls('write', { path: 'late.txt', content: 'late' })
  const getEnv = ({ request }) => calls(request.tools.find(tool => /_env$/.test(tool.function.name)).function.name)
  const script = [{ text: 'Thinking', end: 'stall' }, write, write, getEnv, says('Got it.'), write, says('Finished.')]
  const args = ['--trust', '--cwd', place.cwd, '--permission', 'ask']
  const zed = await editor(place, { script, args })
  const server = join(ROOT, 'test/mcp/server.mjs')
  const env = [{ name: 'GREETING', value: 'from-the-editor' }]
  const { sessionId } = await zed.open({
    mcpServers: [
      {
        name: 'My Tools',
        command: process.execPath,
        args: [server, place.write('../spec.json', '{"tools":[{"name":"env"}]}')],
        env,
      },
    ],
  })

  const streaming = zed.prompt(sessionId, 'One.')
  await expect.poll(() => zed.said(), PATIENCE).toContain('Thinking')
  await zed.agent.notify('session/cancel', { sessionId })
  expect(await streaming).toBe('cancelled')
  expect(zed.said().match(/Thinking/g)).toHaveLength(1)

  async function untilAsked(text) {
    const before = zed.questions.length
    zed.answers.push(null)
    const outcome = zed.prompt(sessionId, text).catch(error => error)
    await expect.poll(() => zed.questions.length, PATIENCE).toBe(before + 1)
    return { outcome }
  }
  const asking = await untilAsked('Two.')
  await zed.agent.notify('session/cancel', { sessionId })
  expect(await asking.outcome).toBe('cancelled')
  expect(zed.questions[0].signal.aborted).toBe(true)

  const dying = await untilAsked('Three.')
  process.kill(listeningHosts(place)[0], 'SIGKILL')
  expect(await dying.outcome).toMatchObject(failure(-32603, 'your next message starts another'))
  const { toolCallId } = zed.questions[1].toolCall
  expect(zed.of('tool_call_update').at(-1)).toMatchObject({ toolCallId, status: 'failed' })

  zed.answers.push('Allow once')
  expect(await zed.prompt(sessionId, 'Four.')).toBe('end_turn')
  expect(JSON.stringify(zed.of('tool_call_update').at(-1))).toContain('from-the-editor')
  expect(JSON.stringify(place.events(sessionId).filter(({ type }) => type === 'settings'))).not.toContain('GREETING')

  await untilAsked('Five.')
  zed.child.stdin.end()
  expect([await zed.exited, place.exists('late.txt')]).toEqual([0, false])
  const next = await editor(place, { model: zed.model })
  next.answers.push('Allow once')
  await next.load(sessionId)
  await expect.poll(() => next.said(), PATIENCE).toContain('Finished.')
  expect(place.read('late.txt')).toBe('late')
})
