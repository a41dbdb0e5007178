import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { BIN, calls, project, says, startModel } from '../support/project.ts'
import { startAnthropic } from '../support/scripted-anthropic.ts'

const KEY = 'stored-0123456789abcdef'
const NO_KEY = { DEEPSEEK_API_KEY: undefined }

/** Lists models as OpenRouter does, to the right key alone, and passes the rest on to a scripted model. */
async function router(script) {
  const model = await startModel(script)
  const seen = []
  const listed = { id: 'a/b', context_length: 64_000, pricing: { prompt: '0.001', completion: '0.002' } }
  const server = createServer(async (request, response) => {
    const { url, headers } = request
    seen.push(url)
    if (headers.authorization !== `Bearer ${KEY}`)
      return response.writeHead(401).end(`Bad key ${headers.authorization}`)
    if (url === '/models')
      return response.end(
        JSON.stringify({ data: [listed, { id: 'auto', pricing: { prompt: '-1', completion: '-1' } }] }),
      )
    response.end(await (await fetch(model.url + url, { method: 'POST', body: request, duplex: 'half' })).text())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}`, seen, model }
}

test('a connection is set, listed, tested, used and removed, and its key never shows', async () => {
  const p = project({ 'leak.txt': KEY })
  const server = await router([says('OK'), calls('read', { path: 'leak.txt' }), says('Done')])
  const runs = []
  const provider = async (args, stdin?) => {
    runs.push(await p.run(['provider', ...args, '--json'], { stdin, env: NO_KEY }))
    return JSON.parse(runs.at(-1).stdout)
  }
  const flags = ['--template', 'openrouter', '--api-base', server.url, '--model', 'a/b', '--default', '--api-key']
  await provider(['set', 'work', ...flags], `\ufeff${KEY}\r\n`)
  expect(statSync(join(p.home, 'credentials.json')).mode & 0o777).toBe(0o600)
  expect(await provider(['list'])).toMatchObject([{ id: 'work', isDefault: true, key: 'stored', model: 'a/b' }])
  expect(await provider(['test', 'work', '--model', 'a/b'])).toMatchObject({ ok: true })
  expect(server.model.requests[0].messages).toEqual([{ role: 'user', content: 'Reply with OK.' }])
  expect(await provider(['models', 'work'])).toEqual([
    { id: 'a/b', contextWindow: 64_000, price: { input: 1000, output: 2000 } },
    { id: 'auto' },
  ])
  expect(server.seen).toEqual(['/models', '/chat/completions'])

  const turn = await p.turn([], [], { env: NO_KEY })
  expect(turn.result).toMatchObject({ text: 'Done', usage: { cost: 0.24 } })
  const shown = [...runs, turn].map(run => run.stdout + run.stderr) + JSON.stringify(server.model.requests)
  expect(shown + p.read(join(p.home, 'config.yml'))).not.toContain(KEY)

  await p.run(['config', 'set', 'models.model', 'deepseek/deepseek-v4-pro'])
  expect(await provider(['list'])).toMatchObject([
    { id: 'deepseek', isDefault: true, model: 'deepseek-v4-pro' },
    { id: 'work' },
  ])
  await provider(['remove', 'work'])
  expect(p.read(join(p.home, 'credentials.json')) + p.read(join(p.home, 'config.yml'))).not.toContain('work')
})

test('a template needs only its variable, and a refused key is named without being shown', async () => {
  const p = project()
  const [server, anthropic] = [await router([says('Hi')]), await startAnthropic([])]
  const connections = { openrouter: { baseUrl: server.url }, anthropic: { baseUrl: anthropic.url } }
  p.write(join(p.home, 'config.yml'), JSON.stringify([{ id: 'models', config: { connections } }]))
  const turn = await p.turn([], ['--model', 'openrouter/x/y'], { env: { OPENROUTER_API_KEY: KEY } })
  expect([turn.result.text, turn.result.usage.cost, server.model.requests[0].model]).toEqual(['Hi', null, 'x/y'])
  const refused = await p.run(['provider', 'test', 'openrouter'], { env: { OPENROUTER_API_KEY: 'wrong-0123456789' } })
  expect([refused.code, refused.stdout]).toEqual([1, expect.stringMatching(/^[^9]*check OPENROUTER_API_KEY/)])
  const listed = await p.run(['provider', 'models', 'anthropic'], { env: { ANTHROPIC_API_KEY: KEY } })
  expect(listed.stdout).toBe('claude-sonnet-5  1,000,000 tokens · $2 in, $10 out per million · images\n')
})

test.for([
  [['provider', 'set', 'openai', '--api-key', KEY], 'takes no value'],
  [['init', `--api-key=${KEY}`], 'takes no value'],
  [['provider', 'set', 'openai', '--api-key-env', KEY], 'not the key itself'],
  [['provider', 'set', 'gpu', '--template', 'vllm'], '--api-base'],
  [['provider', 'set', 'ollama', '--default'], 'needs a model'],
  [['init'], 'no terminal'],
])('%j is refused, and nothing is saved', async ([args, message]) => {
  const p = project()
  const { code, stderr } = await p.run(args, { env: NO_KEY })
  expect([code, p.exists(join(p.home, 'config.yml'))]).toEqual([1, false])
  expect(stderr).toContain(message)
  expect(stderr).not.toContain(KEY)
})

test('a damaged credentials.json is named, never quoted or overwritten', async () => {
  const p = project()
  const file = p.write(join(p.home, 'credentials.json'), `{"connections": ${KEY}`)
  const { stderr } = await p.run(['init', '--api-key'], { stdin: 'another-key' })
  expect(stderr).toContain('credentials.json is not valid')
  expect([stderr.includes(KEY), p.read(file)]).toEqual([false, `{"connections": ${KEY}`])
})

test('/model and /effort offer choices, and change the session', async () => {
  const p = project()
  const say = (line, script?) => p.run(['exec', '--trust', '--continue', line], { script })
  const offered = await p.run(['exec', '--trust', '/model'])
  expect(offered.stdout).toMatch(
    /^\* \/model deepseek\/deepseek-flash .*\n(.*\n)* {2}\/model deepseek\/deepseek-v4-pro/m,
  )
  await say('/model deepseek/deepseek-v4-pro')
  await say('/effort low')
  expect((await say('Hi', [says('A')])).model.requests[0]).toMatchObject({
    model: 'deepseek-v4-pro',
    reasoning_effort: 'low',
  })
})

test('init asks on a terminal, and does not echo the key', async context => {
  requireProgram(context, 'script')
  const p = project()
  const child = spawn('script', ['-qec', `'${process.execPath}' '${BIN}' init`, '/dev/null'], {
    cwd: p.cwd,
    env: { ...p.env, ...NO_KEY },
  })
  onTestFinished(() => void child.kill())
  const closed = once(child, 'close')
  let screen = ''
  child.stdout.on('data', text => {
    screen += text
  })
  for (const [question, answer] of [
    ['Provider', ''],
    ['API key', KEY],
    ['Model', 'deepseek-v4-pro'],
  ]) {
    await expect.poll(() => screen, { timeout: 20_000 }).toContain(question)
    child.stdin.write(`${answer}\r`)
  }
  expect(await closed).toEqual([0, null])
  expect(screen).toMatch(/Saved deepseek as the default.*deepseek-v4-pro/)
  expect([screen.includes(KEY), p.read(join(p.home, 'credentials.json')).includes(KEY)]).toEqual([false, true])
})

test('with --keychain the key is in the keychain alone', async context => {
  for (const program of ['dbus-run-session', 'gnome-keyring-daemon']) requireProgram(context, program)
  const p = project()
  const server = await router([])
  // A bus and a keyring of the test's own, which end with this script.
  const script = `
    printf password | gnome-keyring-daemon --unlock --components=secrets >/dev/null
    until printf x | secret-tool store --label=ready ready yes; do sleep 0.1; done
    printf ${KEY} | "$@" provider set work --api-base ${server.url} --api-key --keychain
    cat "$DSCODE_HOME/credentials.json"
    "$@" provider test work && "$@" provider remove work
    echo "left: $(secret-tool search service dscode)."`
  const env = { ...p.env, XDG_RUNTIME_DIR: p.userHome }
  const child = spawn('dbus-run-session', ['--', 'sh', '-c', script, 'sh', process.execPath, BIN], {
    cwd: p.cwd,
    env,
    detached: true,
  })
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid)))
  const output = (await child.stdout.toArray()).join('')
  expect(output).toMatch(/key in the keychain.*"keychain".*work answers, with 2 models.*Removed work.*left: \./s)
  expect(output).not.toContain(KEY)
})

test('init by flags takes an adapter and a catalogue, and --refresh asks the server again', async () => {
  const p = project()
  const [server, anthropic] = [await router([]), await startAnthropic([])]
  const run = (...args) => p.run([...args, '--json'], { env: { ...NO_KEY, MY_KEY: KEY } })
  const at = url => ['--api-base', url, '--api-key-env', 'MY_KEY']
  await run('init', 'mine', '--adapter', 'anthropic', '--model', 'claude-sonnet-5', ...at(anthropic.url))
  expect(JSON.parse((await run('provider', 'list')).stdout)).toMatchObject([{ id: 'mine', isDefault: true }])
  expect(JSON.parse((await run('provider', 'models', 'mine')).stdout)).toMatchObject([{ id: 'claude-sonnet-5' }])

  await run('provider', 'set', 'other', '--adapter', 'openai_compat', '--catalog', 'openrouter', ...at(server.url))
  expect(JSON.parse((await run('provider', 'models', 'other')).stdout)[0]).toMatchObject({ price: { input: 1000 } })
  await run('provider', 'models', 'other')
  expect(server.seen).toEqual(['/models'])
  await run('provider', 'models', 'other', '--refresh')
  expect(server.seen).toEqual(['/models', '/models'])
})
