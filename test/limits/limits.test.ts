import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const TOOLS = `export default { needs: ['tools', 'agent', 'models', 'limits'], setup({ tools, agent, models, limits }) {
  const add = (name, run) => tools.add({ name, description: name, parameters: { type: 'object' }, effect: 'session', run })
  add('echo', ({ text, times = 1 }) => String(text).repeat(times))
  add('spent', (_, { session }) => JSON.stringify([agent.facts(session).usage, limits.spent(session.id)]))
  add('review', async (_, { session, signal }) => {
    const request = { ...agent.request(session), messages: [{ role: 'user', content: [{ type: 'text', text: 'Safe?' }] }] }
    await models.ask({ session, signal, request, purpose: 'review' })
    return 'reviewed'
  })
  add('child', async (_, { session: parent }) => {
    const session = await agent.open({ parent, settings: { tokenBudget: 1e9 } })
    agent.send({ session, actor: 'model', content: 'Work.' })
    await agent.idle(session)
    return JSON.stringify(session.last({ type: 'turn.end' }).data)
  })
} }`

const endless = ({ index }) => calls('echo', { text: index })
// $0.60 at peak hours and $0.30 otherwise.
const costly = reply => ({ ...reply, usage: { prompt_tokens: 10, completion_tokens: 500_000 } })

function withTools() {
  const p = project()
  const plugin = p.plugin('test-tools', TOOLS)
  return { ...p, turn: (script, args = []) => p.turn(script, [...plugin, ...args]) }
}

function expectBlocked(run, requests: number, message: RegExp) {
  expect(run.result).toMatchObject({ reason: 'blocked', error: expect.stringMatching(message) })
  expect([run.code, run.model.requests.length]).toEqual([3, requests])
}

test('--max-steps blocks a turn, and the next turn has its own steps', async () => {
  const p = withTools()
  expectBlocked(await p.turn(endless, ['--max-steps', '2']), 2, /2 steps.*--max-steps/)
  expect((await p.turn([calls('echo'), says('Done.')], ['--continue'])).code).toBe(0)
})

test('--max-cost holds across a resume, until it is raised', async () => {
  const p = withTools()
  expectBlocked(await p.turn(costly(calls('echo')), ['--max-cost', '0.25']), 1, /cost limit of \$0.25.*--max-cost/)
  expectBlocked(await p.turn([], ['--continue']), 0, /cost limit/)
  const shown = await p.run(['exec', '--continue', '/limits cost $2.50'])
  expect(shown.stdout).toMatch(/Cost: \$0\.[36] of \$2.5\nTokens: 500010, no limit/)
  expect((await p.turn([says('Done.')], ['--continue'])).code).toBe(0)
})

test("children and side requests count toward the parent, and a child cannot outspend its parent's budget", async () => {
  const script = [calls('review'), says('Safe.'), calls('spent'), calls('child'), endless, endless]
  const run = await withTools().turn(script, ['--token-budget', '600'])
  expectBlocked(run, 6, /This session has reached its token budget of 600, with 660 used/)
  expect(JSON.parse(run.toolResults[1].output)).toMatchObject([{ inputTokens: 300 }, { outputTokens: 30 }])
  expect(run.toolResults[2].output).toMatch(/blocked.*parent session has reached its token budget/)
})

test('the daily cap stops a running process once another has spent it, and lifts the next day', async () => {
  const p = withTools()
  const cap = ['--set', 'limits.dailyCost=0.25']
  const whileAnotherSpends = async () => {
    await p.turn([costly(says('Done.'))])
    return calls('echo')
  }
  expectBlocked(await p.turn([whileAnotherSpends], cap), 1, /daily cost limit of \$0.25.*limits.dailyCost/)
  p.query("UPDATE spent_by_day SET day = date(day, '-2 days')")
  expect((await p.turn([says('Done.')], cap)).code).toBe(0)
})

test.each([
  ['--max-cost', '1'],
  ['--set', 'limits.dailyCost=1'],
])('%s %s is refused for a model with no known price', async (...flags) => {
  const run = await project().turn([], ['--model', 'unpriced', ...flags])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('deepseek/unpriced has no known price') })
  expect(run.model.requests).toEqual([])
})

test('a repeated call earns a reminder at 3 and stops the turn at 8, whatever its key order or length', async () => {
  const script = ({ index }) => calls('echo', index % 2 ? { text: 'a', times: 40_000 } : { times: 40_000, text: 'a' })
  const run = await withTools().turn(script)
  expectBlocked(run, 8, /same echo call has given the same result 8 times/)
  const reminders = run.model.requests.map(request => JSON.stringify(request).split('Reminder:').length - 1)
  expect(reminders).toEqual([0, 0, 0, 1, 1, 1, 1, 1])
})

test('two calls in turns are a loop, but a repeat between new steps is not', async () => {
  const p = withTools()
  expectBlocked(await p.turn(({ index }) => calls('echo', { text: index % 2 })), 16, /repeated calls/)
  const progress = ({ index }) => (index === 24 ? says('Done.') : calls('echo', { text: index % 2 ? 'same' : index }))
  const run = await p.turn(progress)
  expect(run.code).toBe(0)
  expect(JSON.stringify(run.model.requests.at(-1))).not.toContain('Reminder:')
})
