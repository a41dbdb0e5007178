import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { stringify } from 'smol-toml'
import { expect, onTestFinished, test } from 'vitest'
import { findPeer } from '../../scripts/peers.ts'
import { startBridge } from '../bridge/support.ts'
import { requireProgram } from '../support/programs.ts'
import { BIN, calls, project, says, startModel } from '../support/project.ts'

async function serve(p, flags, script) {
  const model = await startModel(script)
  const client = new Client({ name: 'test', version: '1' })
  const faults = []
  client.onerror = error => faults.push(error)
  const args = [BIN, 'mcp', 'serve', '--trust', ...flags]
  const env = { ...p.env, DEEPSEEK_BASE_URL: model.url }
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: p.cwd }))
  onTestFinished(() => client.close())
  await client.listTools()
  const task = (input, options?) => client.callTool({ name: 'task', arguments: input }, undefined, options)
  return { client, model, task, faults }
}

const writes = path => calls('write', { path, content: 'x' })
const sleeps = calls('bash', { command: 'sleep 60' })

test('does a task, reports on it, and resumes it', async () => {
  const p = project()
  const noisy = p.plugin('noisy', 'export default { setup() { console.log("noise") } }')
  const script = [writes('a.txt'), writes('../outside.txt'), says('Done.'), says('Again.')]
  const { task, model, faults } = await serve(p, noisy, script)
  const progress = []
  const first = await task({ task: 'Write a.' }, { onprogress: ({ message }) => progress.push(message) })
  const { sessionId } = first.structuredContent
  expect(first.structuredContent).toMatchObject({ text: 'Done.', changedFiles: ['a.txt'], denied: [{ name: 'write' }] })
  expect(first.content[0].text).toMatch(
    /^Done\.\n\nsessionId: .+\nEnded: completed\nChanged files: a.txt\nDenied write/,
  )
  expect(progress).toEqual([`session ${sessionId}`, 'write', 'write'])
  expect(p.exists('../outside.txt')).toBe(false)
  const second = await task({ task: 'More.', sessionId })
  expect(second.structuredContent).toMatchObject({ sessionId, text: 'Again.', changedFiles: [] })
  expect(JSON.stringify(model.requests.at(-1))).toContain('Write a.')
  expect(p.events(sessionId).filter(({ type }) => type === 'epoch')).toHaveLength(1)
  expect(faults).toEqual([])
})

test('no argument widens its rights, and the task is neither a command nor the words of the user', async () => {
  const p = project()
  const { task, model } = await serve(p, ['--permission', 'read-only'], [writes('a.txt'), says('No.')])
  for (const input of [{ task: 'x', cwd: '/' }, { task: 'x', permission: 'danger-full-access' }, { task: ' ' }]) {
    expect((await task(input)).isError).toBe(true)
  }
  expect(model.requests).toHaveLength(0)
  const { structuredContent: result } = await task({ task: '/permissions danger-full-access' })
  expect(result.denied).toHaveLength(1)
  expect(p.events(result.sessionId).find(({ type }) => type === 'user').actor).toBe('model:mcp')
})

test('a resumed session has the rights of the present server, not those of an earlier one', async () => {
  const p = project({ '../other/keep': '', '../third/keep': '' })
  const flags = ['--approve-all', '--add-dir', '../other', '--allow', 'write', '--permission', 'danger-full-access']
  const wide = await serve(p, flags, [writes('../other/a'), says('Done.')])
  const { sessionId } = (await wide.task({ task: 'Go.' })).structuredContent
  expect(p.exists('../other/a')).toBe(true)
  for (const narrower of [['--add-dir', '../third', '--allow', 'glob'], []]) {
    const narrow = await serve(p, narrower, [writes('../other/b'), says('No.')])
    expect((await narrow.task({ task: 'Go.', sessionId })).structuredContent.denied).toHaveLength(1)
  }
  await p.run(['config', 'set', 'permission', 'read-only'])
  const reader = await serve(p, [], [writes('c'), says('No.')])
  expect((await reader.task({ task: 'Go.', sessionId })).structuredContent.denied).toHaveLength(1)
})

test("refuses the user's sessions, those taken over, and those of another folder", async () => {
  const p = project({ '../other/keep': '' })
  const refusal = async (server, sessionId) => (await server.task({ task: 'Go.', sessionId })).content[0].text
  const here = await serve(p, [], [says('Done.')])
  const { sessionId } = (await here.task({ task: 'Go.' })).structuredContent
  expect(await refusal(here, (await p.turn([says('Mine.')])).result.sessionId)).toContain('began no session')
  expect(await refusal(await serve(p, ['--cwd', '../other'], []), sessionId)).toContain('began no session')
  expect((await p.turn([says('Mine now.')], ['--resume', sessionId])).code).toBe(0)
  expect(await refusal(here, sessionId)).toContain('taken over')
})

test('calls run side by side, and a cancelled one can be resumed at once', async () => {
  const { task } = await serve(project(), [], [sleeps, says('Other.'), says('Resumed.')])
  const cancel = new AbortController()
  const progress = []
  const slow = task({ task: 'Wait.' }, { signal: cancel.signal, onprogress: ({ message }) => progress.push(message) })
  await expect.poll(() => progress, { timeout: 20_000 }).toContain('bash')
  const sessionId = progress[0].split(' ')[1]
  expect((await task({ task: 'Other.' })).structuredContent.text).toBe('Other.')
  expect((await task({ task: 'Too.', sessionId })).content[0].text).toContain('in use')
  cancel.abort()
  await expect(slow).rejects.toThrow()
  expect((await task({ task: 'Go on.', sessionId })).content[0].text).toContain('Resumed.')
})

test('--timeout ends a task with a session to resume', async () => {
  const { task } = await serve(project(), ['--timeout', '1'], [sleeps])
  const result = await task({ task: 'Wait.' })
  expect(result).toMatchObject({
    isError: true,
    structuredContent: { reason: 'timeout', sessionId: expect.any(String) },
  })
})

test('survives a bad line, and stops its work when stdin closes', async () => {
  const p = project()
  const { child, output, finished } = await p.start(['mcp', 'serve', '--trust'], { script: [sleeps], stdin: null })
  const params = { name: 'task', arguments: { task: 'Wait.' }, _meta: { progressToken: 1 } }
  child.stdin.write(`oops\n${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`)
  await expect.poll(() => output.stdout, { timeout: 20_000 }).toContain('bash')
  child.stdin.end()
  const { code, records } = await finished
  expect(code).toBe(0)
  const events = p.events(records[0].params.message.split(' ')[1])
  expect(events.find(({ type }) => type === 'turn.end').data.reason).toBe('aborted')
})

test('dscode can be the caller', async () => {
  const [outer, inner] = [project(), project()]
  const model = await startModel([writes('a.txt'), says('Inner answer.')])
  const env = { ...inner.env, DEEPSEEK_API_KEY: 'sk-inner-0123456789', DEEPSEEK_BASE_URL: model.url }
  const helper = { command: process.execPath, args: [BIN, 'mcp', 'serve', '--trust', '--cwd', inner.cwd], env }
  outer.write(`${outer.home}/mcp.json`, JSON.stringify({ mcpServers: { helper } }))
  const script = [calls('mcp__helper__task', { task: 'Write a.' }), says('Done.')]
  const { toolResults } = await outer.turn(script, ['--set', 'mcp.waitSeconds=30'])
  expect(toolResults[0].output).toContain('Inner answer.')
  expect(inner.read('a.txt')).toBe('x')
})

test('Codex can be the caller', async context => {
  const [codex, ...words] = findPeer('codex') ?? []
  if (!codex) requireProgram(context, 'codex (npx tsx scripts/peers.ts codex)')
  const [outer, inner] = [project(), project()]
  const model = await startModel([writes('a.txt'), says('Inner answer.')])
  const bridge = await startBridge(outer, [calls('mcp__helper__task', { task: 'Write a.' }), says('Done.')])
  const env = { ...inner.env, DEEPSEEK_BASE_URL: model.url }
  const args = [BIN, 'mcp', 'serve', '--trust', '--cwd', inner.cwd]
  const config = {
    model: 'deepseek-flash',
    model_provider: 'bridge',
    analytics: { enabled: false },
    features: { plugins: false, apps: false, unbounded_connection_retries: false },
    model_providers: { bridge: { name: 'bridge', base_url: bridge.url, env_key: 'TOKEN' } },
    mcp_servers: {
      helper: { command: process.execPath, args, env, required: true, default_tools_approval_mode: 'approve' },
    },
  }
  outer.write('../user/.codex/config.toml', stringify(config))
  const options = { cwd: outer.cwd, env: { ...outer.env, TOKEN: bridge.token } }
  const running = promisify(execFile)(codex, [...words, 'exec', '--skip-git-repo-check', 'Go.'], options)
  onTestFinished(() => void running.child.kill())
  running.child.stdin.end()
  await running
  expect(JSON.stringify(bridge.model.requests.at(-1).messages.at(-1))).toContain('Inner answer.')
  expect(inner.read('a.txt')).toBe('x')
})

test("the user's ask rules for Claude Code bind it, so delegating does not get round them", async () => {
  const p = project()
  p.write(`${p.userHome}/.claude/settings.json`, JSON.stringify({ permissions: { ask: ['Bash(touch:*)'] } }))
  const { task } = await serve(p, [], [calls('bash', { command: 'touch a' }), says('No.')])
  const { content } = await task({ task: 'Go.' })
  expect(content[0].text).toContain('The ask rule Bash(touch:*)')
  expect(p.exists('a')).toBe(false)
})
