import { expect, test } from 'vitest'
import { API_KEY, calls, project, says } from '../support/project.ts'
import { chunk, dsml, sse } from './support.ts'

const QUICK = ['--set', 'models.retries=2', '--set', 'models.retryDelaySeconds=0']
const resume = run => ['--resume', run.result.sessionId]

test('retries are bounded and announced, and a wait of days fails at once', async () => {
  const failing = await project().turn({ error: { status: 500 } }, QUICK)
  expect([failing.code, failing.model.requests.length]).toEqual([1, 3])
  expect(failing.notices.filter(text => text.includes('Retrying'))).toHaveLength(2)
  expect(failing.result.error).toContain('Gave up after 3 attempts')

  const limited = await project().turn({ error: { status: 429, headers: { 'retry-after': '259200' } } })
  expect([limited.code, limited.model.requests.length]).toEqual([1, 1])
  expect(limited.result.error).toContain('72 hours')
})

test('a stream with no finish reason is retried, and never taken for an answer', async () => {
  const cut = { text: ['Half ', 'an'], end: 'cut' }
  const run = await project().turn([cut, { text: 'Half an', finish: null }, cut], QUICK)
  expect([run.code, run.model.requests.length]).toEqual([1, 3])
  expect(run.result).toMatchObject({ reason: 'error', text: '' })
})

test('a stream that stalls, or only pings, is retried and then fails', async () => {
  const pings = ({ response }) => {
    response.write(sse(chunk({ content: 'A' })))
    const timer = setInterval(() => response.write(`: ping\n\n${sse(chunk({ content: '' }))}`), 20)
    response.on('close', () => clearInterval(timer))
  }
  const flags = ['--set', 'models.retries=1', '--set', 'models.retryDelaySeconds=0', '--set', 'models.idleSeconds=0.5']
  const run = await project().turn(exchange => (exchange.index ? pings(exchange) : { text: 'A', end: 'stall' }), flags)
  expect(run.code).toBe(1)
  expect(run.result.error).toMatch(/stalled.*Gave up after 2 attempts/)
})

test('reasoning goes back unchanged, also after a resume', async () => {
  const app = project({ 'a.txt': 'A' })
  const reasoning = ' Look\n at 它. '
  const first = await app.turn([{ reasoning, ...calls('read', { path: 'a.txt' }) }, says('Done')])
  const second = await app.turn([says('Again')], resume(first))
  expect([first.code, second.code]).toEqual([0, 0])
  expect(first.model.requests[0]).toMatchObject({ model: 'deepseek-flash', thinking: { type: 'enabled' } })
  expect(first.result.usage).toMatchObject({ inputTokens: 200, cachedTokens: 120, outputTokens: 20 })
  const replies = second.model.requests[0].messages.filter(message => message.role === 'assistant')
  expect(replies.map(message => message.reasoning_content)).toEqual([reasoning, ''])
})

test.each(['length', 'stop'])(
  'a call cut off with finish reason %s never runs, and the model is told',
  async finish => {
    const app = project()
    const run = await app.turn([{ ...calls('write', '{"path":"a.txt","content":"Hal'), finish }, says('Sorry')])
    const last = run.code === 0 ? run : await app.turn([says('Sorry')], resume(run))
    expect(app.exists('a.txt')).toBe(false)
    expect(last.model.rejections).toEqual([])
    expect(last.model.requests.at(-1).messages.find(message => message.role === 'tool').content).toMatch(/cut/)
  },
)

test('calls with empty or repeated ids and names do not poison history', async () => {
  const app = project({ 'a.txt': 'A' })
  const read = { name: 'read', id: 'same', arguments: { path: 'a.txt' } }
  const first = await app.turn([{ calls: [{ name: '', id: '' }, read, read] }, { calls: [read] }, says('Done')])
  const second = await app.turn([says('Again')], resume(first))
  expect([first.code, second.code]).toEqual([0, 0])
  expect(first.toolResults.map(result => result.ok).sort()).toEqual([false, true, true, true])
  const ids = second.model.requests[0].messages.flatMap(message => message.tool_call_id || [])
  expect(new Set(ids).size).toBe(4)
})

test('leaked markup runs as a call, broken markup is retried, and neither reaches stdout', async () => {
  const app = project()
  const markup = dsml('write', { path: 'a.txt', content: 'Hi\n' }, '｜｜DSML｜｜ ', 'calls')
  const script = [says(markup.slice(0, 90)), { text: [...`Writing.\n\n${markup}`] }, says('Done.')]
  const run = await app.run(['exec', '--trust', '--approve-all', ...QUICK, 'Write it.'], { script })
  expect([run.code, app.read('a.txt')]).toEqual([0, 'Hi\n'])
  expect(run.stdout).toMatch(/^Writing\.\s+Done\.\n$/)
})

test('no key, a wrong key and an unknown model each get one sentence with the fix', async () => {
  const app = project()
  const exec = (args, options) => app.run(['exec', '--trust', '--quiet', ...args, 'Hi'], options)
  const runs = [
    await exec([], { env: { DEEPSEEK_API_KEY: undefined } }),
    await exec([], { script: { error: { status: 401, message: `Your key ${API_KEY} is\n\u001b[2Jinvalid.` } } }),
    await exec(['--model', 'nope'], { script: { error: { status: 400, message: 'Model Not Exist' } } }),
  ]
  expect(runs.map(run => run.code)).toEqual([1, 1, 1])
  expect(runs[0].stderr).toMatch(/^.*set the environment variable DEEPSEEK_API_KEY\.\n$/)
  expect(runs[1].stderr).toMatch(/^.*is invalid\): check DEEPSEEK_API_KEY\.\n$/)
  expect(runs[1].stderr).not.toContain(API_KEY)
  expect(runs[2].stderr).toMatch(/^.*no model "nope".*--model, such as deepseek\/deepseek-flash\.\n$/)
})

test('nothing from OPENAI_* variables reaches another provider', async () => {
  const names = ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']
  const env = Object.fromEntries(names.map(name => [`OPENAI_${name}`, 'private']))
  let seen = {}
  const script = ({ headers }) => {
    seen = headers
    return says('Hi')
  }
  const run = await project().turn(script, [], {
    env: { ...env, OPENAI_CUSTOM_HEADERS: 'X-Mine: private\nnot a name: private', OPENAI_LOG: 'debug' },
  })
  expect([run.code, run.stderr.includes('sending request')]).toEqual([0, false])
  expect(seen.authorization).toBe(`Bearer ${API_KEY}`)
  expect(JSON.stringify(seen)).not.toContain('private')
})
