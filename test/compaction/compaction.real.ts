import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readCap } from '../../plugins/compaction/cap.ts'
import { split } from '../../plugins/compaction/split.ts'
import { calls, project, says } from '../support/project.ts'
import { startAnthropic } from '../support/scripted-anthropic.ts'

const PLUGIN = `import { readFileSync } from 'node:fs'
export default { needs: ['tools', 'agent', 'compaction'], setup({ tools, agent, compaction }) {
  const add = (name, run) => tools.add({ name, description: name, parameters: { type: 'object' }, effect: 'session', run })
  add('fill', ({ id, size }) => 'output-' + id + ' ' + 'x'.repeat(size))
  add('gauge', (_, { session }) => JSON.stringify(agent.facts(session).context))
  agent.addPromptSection({ name: 'style', text: 'SECTION-MARKER' })
  agent.addContext({ topic: 'rules', render: ({ cwd }) => readFileSync(cwd + '/rules.txt', 'utf8') })
  compaction.hooks.before.tap('test', ({ session, trigger }) => {
    agent.tell({ session, topic: 'late', text: 'TOLD-MEANWHILE', actor: 'plugin:test' })
    if (trigger === 'manual' && process.env.SEND) agent.send({ session, content: process.env.SEND, actor: 'user' })
  })
  compaction.hooks.after.tap('test', ({ session, trigger }) => session.notify({ text: 'after ' + trigger, actor: 'plugin:test' }))
} }`

const OVERFLOW = { error: { status: 400, message: "This model's maximum context length is 1000 tokens." } }
const CAP = ['--context', '20k']
const isSummary = request => String(request.messages.at(-1).content).includes('write a summary')
const fill = (id, size = 20_000) => calls('fill', { id, size })
/** A step that dropping tool output does not shrink. */
const talk = id => ({ ...fill(id, 10), text: `thought-${id} ${'y'.repeat(12_000)}` })

/** Plays `steps` and then answers, with `summary` for every summary request. */
function model(steps, summary = says('SUMMARY-MARKER')) {
  const left = [...steps]
  return ({ request }) => (isSummary(request) ? summary : (left.shift() ?? says('Done.')))
}

function setUp() {
  const p = project({ 'rules.txt': 'RULES-MARKER' })
  const plugin = p.plugin('test-tools', PLUGIN)
  async function exec(prompt, script, args = [], env = {}) {
    const run = await p.run(['exec', '--json', '--trust', ...plugin, ...args, prompt], { script, env })
    expect(run.model.rejections).toEqual([])
    const { requests } = run.model
    return Object.assign(run, {
      requests,
      last: JSON.stringify(requests.at(-1)),
      summaries: requests.filter(isSummary),
    })
  }
  const epochs = () =>
    p.query("SELECT data ->> 'reason' AS reason FROM events WHERE type = 'epoch'").map(row => row.reason)
  return { ...p, exec, epochs }
}

test('old tool output goes first, with no request to the model', async () => {
  const run = await setUp().exec('go', model([fill(1), fill(2), fill(3), calls('gauge')]), CAP)
  expect(run.summaries).toEqual([])
  expect(run.last.match(/output-\d/g)).toEqual(['output-3'])
  expect(run.notices.join()).toContain('by dropping tool output')
  expect(JSON.parse(run.toolResults.at(-1).output)).toEqual({ used: expect.closeTo(7000, -3.6), limit: 20_000 })
})

test('a summary mid-turn reuses the prefix, keeps the rules and the task, and survives a restart', async () => {
  const p = setUp()
  const run = await p.exec('TASK-MARKER', model([1, 2, 3, 4, 5, 6].map(talk)), CAP)
  expect(run.result).toMatchObject({ reason: 'completed', text: 'Done.' })
  expect(run.summaries).toHaveLength(1)
  const at = run.requests.findIndex(isSummary)
  const [before, summary, after] = run.requests.slice(at - 1)
  expect({ ...summary, messages: summary.messages.slice(0, before.messages.length) }).toEqual(before)
  for (const marker of ['SECTION-MARKER', 'RULES-MARKER', 'TASK-MARKER', 'SUMMARY-MARKER', 'TOLD-MEANWHILE']) {
    expect(JSON.stringify(after)).toContain(marker)
  }
  expect(JSON.stringify(after).match(/thought-\d|output-\d/g)).toEqual([`thought-${at}`, `output-${at}`])
  expect(run.notices).toContain('after auto')

  const resumed = await p.exec('more', [says('Yes.')], ['--continue'])
  const { messages } = run.requests.at(-1)
  expect(resumed.requests[0].messages.slice(0, messages.length)).toEqual(messages)
  expect(JSON.stringify(p.events(run.result.sessionId))).toContain('thought-1')
})

test("the provider's own count starts a compaction", async () => {
  const counted = { ...talk(2), usage: { prompt_tokens: 900_000, completion_tokens: 5 } }
  expect((await setUp().exec('go', model([talk(1), counted]))).summaries).toHaveLength(1)
})

test('an overflow is mended, even when the first request for a summary overflows too', async () => {
  const run = await setUp().exec('go', [talk(1), talk(2), OVERFLOW, OVERFLOW, says('SUMMARY-MARKER'), says('Done.')])
  expect(run.code).toBe(0)
  expect(run.last).toContain('SUMMARY-MARKER')
  expect(JSON.stringify(run.summaries[1]).length).toBeLessThan(JSON.stringify(run.summaries[0]).length * 0.7)
})

test('one result that overflows by itself is shortened', async () => {
  const run = await setUp().exec('go', [fill(1, 30_000), OVERFLOW, says('Done.')])
  expect(run.code).toBe(0)
  expect(run.requests[2].messages.find(({ role }) => role === 'tool').content).toMatch(
    /^output-1 x{99,6000}\n\[The middle/,
  )
})

test('endless overflow stops after a few tries, and says what fills the window', async () => {
  const run = await setUp().exec('go', model([talk(1), talk(2), talk(3), ...Array(50).fill(OVERFLOW)]))
  expect(run.result).toMatchObject({ reason: 'error', error: expect.stringMatching(/fills it.*model's replies: 3,0/) })
  expect(run.requests.length).toBeLessThanOrEqual(10)
})

test('a cap that standing instructions fill is not paid for at every step', async () => {
  const p = setUp()
  p.write('rules.txt', 'rule '.repeat(20_000))
  const run = await p.exec('go', model(Array.from({ length: 20 }, (_, id) => talk(id))), CAP)
  expect(run.result).toMatchObject({ reason: 'blocked', error: expect.stringMatching(/20,000 tokens.*rules: 25,0/) })
  expect(run.summaries).toHaveLength(3)
})

test.each([
  ['cut off', { text: 'Half a summ', finish: 'length' }],
  ['empty', { reasoning: 'Let me think.' }],
  ['a tool call', fill('in-summary')],
])('a summary that is %s is rejected, and the history kept', async (why, summary) => {
  const p = setUp()
  const run = await p.exec('go', model([1, 2, 3, 4, 5, 6].map(talk), summary), CAP)
  expect(run.notices.join()).toContain(`summary was ${why}, so the history is kept`)
  expect(run.last).toContain('thought-1')
  expect(p.epochs()).toEqual(['start'])
})

test('/context, /compact and /clear', async () => {
  const p = setUp()
  await p.exec('hi', [says('Hello.')])
  expect((await p.exec('/compact', [], ['--continue'])).result.text).toContain('nothing worth compacting')
  await p.exec('go', model([talk(1), talk(2)]), ['--continue'])
  const shown = await p.exec('/context 64k', [], ['--continue'])
  expect(shown.result.text).toMatch(
    /of 64,000 tokens.*starts at 51,200.\n {2}\[█{5}▓{1,2}[▒░=]*·{43,44}]\n {2}█ the model's replies: 6,0/,
  )

  const run = await p.exec('/compact the tests', model([]), ['--continue'], { SEND: 'SENT-MEANWHILE' })
  expect(run.requests[0].messages.at(-1).content).toContain('focus on: the tests')
  expect(run.requests).toHaveLength(2)
  expect(run.last).toMatch(/SUMMARY-MARKER.*SENT-MEANWHILE/)

  await p.exec('/clear', [], ['--continue'])
  const fresh = await p.exec('anew', [says('Hello.')], ['--continue'])
  expect(fresh.last.match(/[A-Z]+-MARKER|Done/g)).toEqual(['SECTION-MARKER', 'RULES-MARKER'])
  expect(p.epochs()).toEqual(['start', 'compaction', 'clear'])
})

test('results that would take 40 MB of heap fit in a heap of that size, beside the program', async () => {
  const p = setUp()
  // One wide character makes V8 keep the whole text at two bytes a character.
  const batch = step => ({ calls: Array.from({ length: 20 }, (_, i) => fill(`${step}→${i}`, 30_000).calls[0]) })
  const script = model(Array.from({ length: 35 }, (_, step) => batch(step)))
  const args = ['exec', '--trust', '--quiet', '--context', '200k', ...p.plugin('test-tools', PLUGIN), 'go']
  const run = await p.run(args, { script, env: { NODE_OPTIONS: '--max-old-space-size=40' } })
  expect(run).toMatchObject({ code: 0, stdout: 'Done.\n' })
  const whole = "SELECT count(*) AS n FROM events WHERE type = 'tool.result' AND length(data) > 30000"
  expect(p.query(whole)).toEqual([{ n: 700 }])
})

test('a split never parts a call from its result, and always keeps the latest prompt', () => {
  const content = size => [{ type: 'text', text: 'x'.repeat(size) }]
  const exchange = ([kind, size], id) =>
    [
      [{ role: 'user', content: content(size) }],
      [{ role: 'user', topic: 'note', content: content(size) }],
      [{ role: 'assistant', content: content(size) }],
      [
        { role: 'assistant', content: [{ type: 'call', id: `${id}`, name: 'read', arguments: '{}' }] },
        { role: 'tool', callId: `${id}`, name: 'read', ok: true, content: content(size) },
      ],
    ][kind]
  const steps = fc.array(fc.tuple(fc.nat(3), fc.nat(400)), { maxLength: 20 })
  fc.assert(
    fc.property(steps, fc.nat(500), (kinds, budget) => {
      const messages = [[0, 1], ...kinds].flatMap(exchange)
      const { older, task, recent } = split(messages, budget)
      expect([...older, ...recent]).toEqual(messages)
      expect(recent[0].role).not.toBe('tool')
      expect([...task, ...recent]).toContain(messages.findLast(({ role, topic }) => role === 'user' && !topic))
    }),
  )
})

test('a cap is read as users write it', () => {
  const written = ['128000', '128,000', '128K', '0.128m', 'auto']
  expect(written.map(text => readCap('--context', text))).toEqual([128_000, 128_000, 128_000, 128_000, null])
  for (const text of ['128', '1,5k', '-5000', 'big']) expect(() => readCap('--context', text)).toThrow('from 1000 up')
})

test('no summary is paid for ahead of a step that --max-steps blocks', async () => {
  const run = await setUp().exec('go', model([1, 2, 3, 4, 5, 6].map(talk)), ['--context', '11k', '--max-steps', '3'])
  expect([run.result.reason, run.requests.length, run.summaries]).toEqual(['blocked', 3, []])
})

test('through the Anthropic adapter, a summary reuses signed thinking, and what follows it is valid', async () => {
  const step = id => ({ ...talk(id), thinking: `thinking-${id}` })
  const server = await startAnthropic([step(1), step(2), step(3), says('SUMMARY-MARKER'), step(4), says('Done.')])
  const p = setUp()
  const connections = { claude: { adapter: 'anthropic', baseUrl: server.url } }
  const flags = [...p.patch([{ id: 'models', config: { connections } }]), '--model', 'claude/claude-sonnet-5']
  const run = await p.exec('TASK-MARKER', [], [...flags, '--context', '12k'])
  expect([server.rejections, run.result.text]).toEqual([[], 'Done.'])
  const sent = server.requests.map(request => JSON.stringify(request.messages))
  expect(sent[3]).toMatch(/thinking-1.*thinking-3.*write a summary/)
  expect(sent[5]).toMatch(/SUMMARY-MARKER.*TASK-MARKER/)
  expect(sent[5].match(/thinking-\d/g)).toEqual(['thinking-4'])
})
