import { expect, test } from 'vitest'
import { readPreset } from '../../plugins/presets/preset-file.ts'
import { cast, manage, requestsOf, spawn } from '../subagents/support.ts'
import { calls, project, says } from '../support/project.ts'

const DONE = says('Done.')
const toolsOf = request => request.tools.map(tool => tool.function.name)

const PLUGIN = `export default { needs: ['tools', 'agent'], setup({ tools, agent }) {
  const add = (name, run) => tools.add({ name, description: name, parameters: { type: 'object' }, effect: 'session', run })
  add('nested', async (_, { call }) => (await call({ name: 'write', arguments: { path: 'made', content: '' } })).content[0].text)
  add('child', async ({ preset }, { session }) => {
    const child = await agent.open({ parent: session, settings: { agent: preset, persona: { text: '', deniedTools: [] } } })
    return tools.list(child).map(({ name }) => name).join()
  })
} }`

test('a preset narrows calls, nested calls and children, and is frozen in its session', async () => {
  const p = project({
    '.claude/agents/Reviewer.md':
      '---\r\nname: reviewer\r\ndescription: Use when: asked\r\ntools: Read, WebFetch, nested, child\r\n---\r\nPERSONA',
  })
  const plugin = p.plugin('mine', PLUGIN)
  expect((await p.run(['exec', '--agent', 'reviewer', 'Go'])).stderr).toContain('not trusted')

  const steps = [
    calls('bash', { command: 'touch made' }),
    calls('nested'),
    calls('child', { preset: 'minimal' }),
    calls('child'),
  ]
  const run = await p.turn([...steps, DONE], [...plugin, '--agent', 'reviewer'])
  const before = run.model.requests.at(-1)
  expect(toolsOf(before)).toEqual(['child', 'nested', 'read', 'web_fetch'])
  expect(before.messages[0].content).toMatch(/^You are dscode.*\n\nPERSONA/s)
  expect(JSON.stringify(before)).not.toContain('<skills>')
  expect(run.toolResults.filter(({ name }) => name !== 'write').map(({ output }) => output)).toEqual([
    expect.stringContaining('no tool named "bash"'),
    expect.stringContaining('no tool named "write"'),
    'read',
    'child,nested,read,web_fetch',
  ])
  expect(p.exists('made')).toBe(false)

  p.write('.claude/agents/Reviewer.md', 'CHANGED')
  const [after] = (await p.turn(DONE, [...plugin, '--continue', '--agent', 'reviewer'])).model.requests
  expect({ ...after, messages: after.messages.slice(0, before.messages.length) }).toEqual(before)
  expect((await p.turn(DONE, ['--continue', '--agent', 'minimal'])).result.error).toContain(
    'began with the preset "reviewer"',
  )
})

test('the shipped presets work, /preset chooses one, and a bad one is named', async () => {
  const p = project({
    '.agents/presets/odd.md': '---\nprompt-mode: sideways\n---\nHello',
    '.agents/presets/private.md': 'SECRET',
  })
  const [minimal] = (await p.turn(DONE, ['--agent', 'minimal'])).model.requests
  expect(toolsOf(minimal)).toEqual(expect.arrayContaining(['bash', 'edit', 'read', 'write']))
  expect(minimal.messages[0].content).toMatch(/^You are a coding agent/)

  expect((await p.run(['exec', '/preset'])).stdout).toMatch(
    /"odd" is broken.*sideways.*\* \/preset default.*\/preset code-reader/s,
  )
  const { result } = await p.run(['exec', '--json', '/preset code-reader'])
  const [reader] = (await p.turn(DONE, ['--resume', result.sessionId])).model.requests
  expect(toolsOf(reader)).toEqual(['glob', 'grep', 'read', 'skill'])

  const unknown = await p.turn(DONE, ['--agent', 'nope'])
  expect([unknown.code, unknown.result.error]).toEqual([1, expect.stringContaining('code-reader, minimal')])
  const hidden = await p.turn(DONE, ['--agent', 'private', '--deny', 'read(private.md)'])
  expect([hidden.code, hidden.model.requests]).toEqual([3, []])
})

test('Task brings both sub-agent tools, and a real sub-agent keeps within both presets and fires its hooks', async () => {
  const record = [{ matcher: 'code-reader', hooks: [{ command: 'cat >> seen.jsonl' }] }]
  const p = project({
    '.claude/agents/lead.md': '---\ntools: Task, Read, Bash\n---\nLead.',
    '../dscode-home/hooks.json': JSON.stringify({ SubagentStart: record, SubagentStop: record }),
    '.cursorrules': 'Use tabs.',
  })
  const parent = [{ calls: [spawn('scout', { preset: 'code-reader' })] }, manage('wait')]
  const run = await p.turn(cast({ parent, scout: [says('Seen.')] }), ['--agent', 'lead'])
  expect(toolsOf(run.model.requests[0])).toEqual(expect.arrayContaining(['agents', 'spawn_agent']))
  expect(toolsOf(requestsOf(run, 'scout')[0])).toEqual(['read'])
  expect(p.read('seen.jsonl').trim().split('\n').map(JSON.parse)).toMatchObject([
    { hook_event_name: 'SubagentStart', agent_type: 'code-reader' },
    { hook_event_name: 'SubagentStop', last_assistant_message: 'Seen.' },
  ])
  expect(run.notices.join()).toContain('.cursorrules is not read')
})

test('an empty file is no preset', async () => {
  const file = project().write('code-reader.md', '\r\n')
  await expect(readPreset(file)).rejects.toThrow('it is empty')
})
