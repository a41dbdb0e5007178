import { expect, test } from 'vitest'
import { calls, project, says, startModel } from '../support/project.ts'

const failing = (status: number, message = 'No.') => ({ error: { status, message } })

async function withSpares(scripts: object, config = {}) {
  const [p, spares, connections] = [project(), {}, {}]
  for (const [id, script] of Object.entries(scripts)) {
    spares[id] = await startModel(script)
    connections[id] = { baseUrl: spares[id].url }
  }
  const patch = p.patch([{ id: 'models', config: { retries: 1, retryDelaySeconds: 0, connections, ...config } }])
  const exec = (args: string[], script, env = {}) =>
    p.run(['exec', '--json', '--trust', ...patch, ...args], { script, env })
  return { p, spares, exec }
}

test('the next model takes over when retries run out or a quota is spent, and keeps the turn', async () => {
  const { p, spares, exec } = await withSpares({ a: failing(402), b: [calls('glob', { pattern: '*' }), says('Done.')] })
  const run = await exec(['--fallback-model', 'a/one', '--fallback-model', 'b/two', 'Go'], failing(503))
  expect([run.code, run.result.text]).toEqual([0, 'Done.'])
  expect([run.model, spares.a, spares.b].map(({ requests }) => requests.length)).toEqual([2, 1, 2])
  expect(run.notices.slice(1)).toEqual([
    expect.stringMatching(/HTTP 503.*Falling back to a\/one/),
    expect.stringMatching(/no balance.*Falling back to b\/two/),
  ])
  expect(spares.b.requests[0]).not.toHaveProperty('reasoning_effort')
  const paid = p.events(run.result.sessionId).filter(({ type }) => type === 'usage')
  expect(paid.map(({ data }) => data.model)).toEqual(['two', 'two'])
})

test.each([failing(400), failing(401), failing(400, 'Content Exists Risk'), { text: 'A', finish: 'content_filter' }])(
  'there is no fallback from %j',
  async step => {
    const { spares, exec } = await withSpares({ a: says('A') }, { fallback: ['a/one'] })
    expect([(await exec(['Go'], step)).code, spares.a.requests]).toEqual([1, []])
  },
)

test('a sub-agent and a summary fall back as their session does, after a resume too', async () => {
  const answer = ({ request }) => {
    const last = JSON.stringify(request.messages.at(-1))
    if (last.includes('write a summary')) return says('SUMMARY')
    if (last.includes('Delegate')) return calls('spawn_agent', { name: 'child', task: 'CHILD-TASK' })
    return says(last.includes('CHILD-TASK') ? 'CHILD-ANSWER' : 'Long. '.repeat(2000))
  }
  const { spares, exec } = await withSpares({ a: answer })
  const { result } = await exec(['--fallback-model', 'a/one', 'Delegate'], failing(402))
  expect(JSON.stringify(spares.a.requests.at(-1))).toContain('CHILD-ANSWER')
  await exec(['--resume', result.sessionId, 'More'], failing(402))
  expect((await exec(['--resume', result.sessionId, '/compact'], failing(402))).result.text).toContain('Compacted')
  expect((await exec(['--resume', result.sessionId, '--fallback-model', 'none', 'More'], failing(402))).code).toBe(1)
})

test('a fallback that cannot work stops a start if it is a flag, and is passed over if it is in config', async () => {
  const { exec } = await withSpares({ a: says('A') }, { fallback: ['groq/x', 'a/one'] })
  const refused = await exec(['--fallback-model', 'groq/x', 'Go'], says('A'))
  expect([refused.model.requests, refused.stdout + refused.stderr]).toEqual([
    [],
    expect.stringContaining('GROQ_API_KEY'),
  ])
  const run = await exec(['Go'], failing(402))
  expect([run.result.text, run.notices.at(-1)]).toEqual(['A', expect.stringContaining('GROQ_API_KEY')])
})

test("the conversation is compacted to fit a fallback's smaller window", async () => {
  const { spares, exec } = await withSpares({ a: says('Short.') })
  const { result } = await exec(['One'], says('word '.repeat(40_000)))
  const resume = ['--resume', result.sessionId]
  await exec([...resume, 'Two'], says('Short.'))
  const small = ['--set', 'models.connections.a.models.one.contextWindow=16000', '--fallback-model', 'a/one']
  expect((await exec([...resume, ...small, 'Three'], failing(402))).result.text).toBe('Short.')
  expect(Math.max(...spares.a.requests.map(request => JSON.stringify(request).length))).toBeLessThan(16_000 * 4.2)
})
