import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const plugin = (body: string) => `export default {
  needs: ['agent', 'tools', 'commands', 'models'],
  setup({ agent, tools, commands, models }) {
    const actor = 'plugin:mine'
    const tool = (name, run) => tools.add({ name, description: '', parameters: { type: 'object' }, effect: 'session', run })
    ${body}
  },
}`

async function turnWith(body: string, script, p = project()) {
  return p.turn(script, p.plugin('mine', plugin(body)))
}

/** The conversation from the user's prompt on. */
function contents({ messages }) {
  const all = messages.map(({ content }) => content)
  return all.slice(all.indexOf('Do the task.'))
}

test('a steering message joins the next step, a queued one gets its own turn, and a resent one counts once', async () => {
  const body = `tool('poke', (_, { session }) => {
    agent.send({ session, actor, content: 'queued', mode: 'queue' })
    for (const _ of [1, 2]) agent.send({ session, actor, content: 'steer', key: 'same' })
    agent.tell({ session, actor, topic: 'mine', text: 'told' })
    return 'poked'
  })`
  const run = await turnWith(body, [calls('poke'), says('One.'), says('Two.')])
  expect(run.model.rejections).toEqual([])
  expect(contents(run.model.requests[2]).slice(2)).toEqual(['poked', 'told', 'steer', 'One.', 'queued'])
})

test('a slow reply gives taps time to prepare, and one that fails or never ends does not hold up the turn', async () => {
  const p = project()
  const body = `agent.hooks.thinking.tapPromise('mine', async ({ steps }, over) => {
    over.addEventListener('abort', () => console.log('over', steps))
    ;(await import('node:fs')).writeFileSync('thinking-' + steps, '')
    if (steps === 0) throw new Error('Not prepared.')
    await new Promise(() => {})
  })
  tool('poke', () => 'poked')`
  const slowly = (step, reply) => () =>
    expect
      .poll(() => p.exists(`thinking-${step}`))
      .toBe(true)
      .then(() => reply)
  const run = await turnWith(body, [slowly(0, calls('poke')), slowly(1, says('Done.'))], p)
  expect(run.result.reason).toBe('completed')
  expect((run.stdout + run.stderr).match(/over \d/g)).toEqual(['over 0', 'over 1'])
})

test('a waiting message survives SIGKILL', async () => {
  const p = project()
  const body = `tool('crash', (_, { session }) => {
    agent.send({ session, actor, content: 'still waiting' })
    process.kill(process.pid, 'SIGKILL')
  })`
  await turnWith(body, [calls('crash')], p)
  const run = await p.turn([says('Both seen.')], ['--continue'])
  expect(contents(run.model.requests[0]).slice(-2)).toEqual(['still waiting', 'Do the task.'])
})

test('a turn-end tap can make the turn go on, and session hooks bracket it all', async () => {
  const body = `for (const name of ['open', 'turnStart', 'turnDone', 'close']) agent.hooks[name].tap('mine', () => console.log('hook', name))
    agent.hooks.turnEnd.tap('mine', ({ session, steps }) => {
      if (steps > 1) return
      agent.tell({ session, actor, topic: 'mine', text: 'Check again.' })
      return true
    })`
  const run = await turnWith(body, [says('First.'), says('Second.')])
  expect(run.result.text).toBe('Second.')
  expect(run.stderr.match(/(?<=hook )\w+/g)).toEqual(['open', 'turnStart', 'turnDone', 'close'])
})

test.each([
  ['message', `(content, turn) => turn.end({ reason: 'blocked', message: 'Refused.' })`, 3],
  ['turnStart', `() => { throw new Error('Refused.') }`, 1],
])('a %s tap that ends the turn does so once, before any request', async (hook, tap, code) => {
  const run = await turnWith(`agent.hooks.${hook}.tap('mine', ${tap})`, [])
  expect(run).toMatchObject({ code, result: { error: 'Refused.' } })
  expect(run.model.requests).toEqual([])
})

test('context that changes is appended, and the system text stays as it was', async () => {
  const body = `let day = 1
    agent.addPromptSection({ name: 'mine', text: () => 'Section of day ' + day })
    agent.addContext({ topic: 'day', render: () => 'Day ' + day })
    tool('sleep', () => String(++day))`
  const run = await turnWith(body, [calls('sleep'), says('Done.')])
  const [first, second] = run.model.requests.map(({ messages }) => messages)
  expect(first[0].content).toContain('Section of day 1')
  expect(second.slice(0, first.length)).toEqual(first)
  expect(second.at(-1)).toEqual({ role: 'user', content: 'Day 2' })
})

test('a failure tap can start an epoch and retry; a resume then loads only that epoch', async () => {
  const p = project()
  const body = `agent.hooks.failure.tapPromise('mine', async (error, { session, signal }) => {
    const { content } = await models.ask({ session, signal, purpose: 'summary', request: agent.request(session) })
    agent.startEpoch({ session, actor, reason: 'mine', messages: [{ role: 'user', content }] })
    return true
  })`
  const run = await turnWith(body, [{ error: { status: 400 } }, says('A summary.'), says('Done.')], p)
  expect(run.result).toMatchObject({ text: 'Done.', usage: { inputTokens: 200 } })

  p.query("UPDATE events SET data = 'unreadable' WHERE type = 'user'")
  const resumed = await p.turn([says('Again.')], ['--continue', ...p.plugin('mine', plugin(body))])
  const sent = resumed.model.requests[0].messages.map(({ content }) => content)
  expect(sent[1]).toBe('A summary.')
  expect(sent.filter(text => text.includes('<environment>'))).toHaveLength(1)
})

test("a child session's approvals go to its parent's client", async () => {
  const body = `tools.add({ name: 'risky', description: '', parameters: { type: 'object' }, run: () => 'ran' })
    tool('delegate', async (_, { session: parent }) => {
      const session = await agent.open({ parent })
      agent.send({ session, actor, content: 'child task' })
      await agent.idle(session)
      await agent.close(session)
      return session.last({ type: 'tool.result' }).data.content[0].text
    })`
  const p = project()
  const script = [calls('delegate'), calls('risky'), says('Child done.'), says('Done.')]
  expect((await turnWith(body, script, p)).toolResults.at(-1).output).toBe('ran')
  const denied = await p.run(['exec', '--json', '--trust', ...p.plugin('mine', plugin(body)), 'go'], { script })
  expect(denied.toolResults.at(-1).output).toMatch(/^Denied/)
})

test('exec runs a registered slash command, and sends any other slash as a prompt', async () => {
  const p = project()
  const flags = p.plugin('mine', plugin(`commands.add({ name: 'echo', description: '', run: ({ args }) => args })`))
  expect(await p.run(['exec', ...flags, '/echo a  b'])).toMatchObject({ code: 0, stdout: 'a  b\n' })
  expect((await p.run(['exec', ...flags, '/tmp is full'], { script: [says('So?')] })).stdout).toBe('So?\n')
})
