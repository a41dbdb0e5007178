import { existsSync, statSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { OutputSchema } from '../../plugins/exec/output-schema.ts'
import { Streams } from '../../plugins/exec/streams.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'

const SUM = {
  'sum.mjs': 'export const sum = (a, b) => a - b\n',
  'sum.test.mjs': "import assert from 'node:assert'\nimport { sum } from './sum.mjs'\nassert.equal(sum(1, 2), 3)\n",
}

test('a coding turn reads, edits, runs the test and answers', async () => {
  const p = project(SUM)
  const script = [
    { reasoning: 'Run it first.', text: 'Looking.', ...calls('bash', { command: 'node sum.test.mjs' }) },
    calls('read', { path: 'sum.mjs' }),
    calls('edit', { path: 'sum.mjs', old_string: 'a - b', new_string: 'a + b' }),
    calls('bash', { command: 'node sum.test.mjs && echo PASSED' }),
    says('Fixed.'),
  ]
  const run = await p.run(['exec', '--trust', '--approve-all', 'fix the test with', 'your', 'help'], { script })
  expect(run).toMatchObject({ code: 0, stdout: 'Looking.\nFixed.\n' })
  expect(run.stderr).toMatch(/→ bash node sum.test.mjs\n.*✗.*\n→ read sum.mjs\n[\s\S]*\nsession [\da-f-]{36}\n$/)
  expect(p.read('sum.mjs')).toContain('a + b')
  expect(run.model.requests[0].messages.at(-1).content).toBe('fix the test with your help')
  expect(run.model.requests.at(-1).messages.at(-1).content).toContain('PASSED')
  expect(statSync(p.home).mode & 0o777).toBe(0o700)
  expect(p.exists('.dscode')).toBe(false)
})

describe('output', () => {
  const script = [{ reasoning: 'Hmm.', text: 'First.', ...calls('read', { path: 'sum.mjs' }) }, { text: ['Do', 'ne.'] }]

  test('--json has the session first and the result last, whatever --transcript says', async () => {
    const p = project(SUM)
    const run = await p.turn(script, ['--effort', 'low', '--transcript', 'summary'])
    const { sessionId } = run.result
    expect(run.records.filter(({ type }) => type !== 'notice')).toMatchObject([
      { type: 'session', sessionId, provider: 'deepseek', model: 'deepseek-flash', effort: 'low', cwd: p.cwd },
      { type: 'text', text: 'First.' },
      { type: 'tool', id: 'call_0_0', name: 'read', arguments: { path: 'sum.mjs' } },
      { type: 'tool_result', id: 'call_0_0', name: 'read', ok: true, output: expect.stringContaining('a - b') },
      { type: 'text', text: 'Do' },
      { type: 'text', text: 'ne.' },
      {
        type: 'result',
        reason: 'completed',
        text: 'Done.',
        denied: [],
        usage: { inputTokens: 200, cachedTokens: 120 },
      },
    ])
    expect(run.result).not.toHaveProperty('error')
  })

  test('--quiet and --transcript set the detail for people', async () => {
    const p = project(SUM)
    const run = flag => p.run(['exec', '--trust', flag, 'go'], { script })
    const [quiet, summary, verbose] = await Promise.all(
      ['--quiet', '--transcript=summary', '--transcript=verbose'].map(run),
    )
    expect(quiet.stdout).toBe('First.\nDone.\n')
    expect(quiet.stderr).not.toMatch(/→|session /)
    expect(summary.stdout).toBe('Done.\n')
    expect(summary.stderr).not.toContain('→')
    expect(verbose.stderr).toMatch(/Hmm\.[\s\S]*→ read[\s\S]*a - b/)
  })

  test('an emoji that is split between two deltas is written whole', () => {
    const written = []
    const streams = new Streams({ isTerminal: false, write: text => written.push(text) })
    for (const delta of ['a\ud83d', '\ude00']) {
      streams.out(delta)
      streams.flush()
    }
    expect(written).toEqual(['a', '😀'])
  })

  test('a slow reader gets all of a long answer', async () => {
    const text = 'x'.repeat(300_000)
    const p = project()
    const { child, model, finished } = await p.start(['exec', '--json', 'go'], { script: [says(text)] })
    child.stdout.pause()
    await expect.poll(() => model.requests.length).toBe(1)
    await expect.poll(() => p.query('SELECT owner FROM sessions')).toEqual([{ owner: null }])
    child.stdout.resume()
    expect((await finished).result.text).toBe(text)
  })

  test("a plugin's printing goes to stderr, the model's control sequences do not, and a timer holds nothing up", async () => {
    const p = project()
    const noisy = `console.log('at load')
      export default { setup({ onDispose }) { setInterval(() => {}, 50); onDispose(() => process.stdout.write('at stop\\n')) } }`
    const run = await p.turn(
      [calls('read', { path: 'a\u001b]0;title\u0007\u009b2J\rb' }), says('ok')],
      p.plugin('noisy', noisy),
    )
    expect(run.stderr).toContain('→ read a')
    expect(run.stderr).not.toMatch(/[^\P{Cc}\n]/u)
    expect(run.result.reason).toBe('completed')
    expect(run.stderr).toMatch(/at load[\s\S]*at stop\nsession \S+\n$/)
  })
})

describe('endings', () => {
  test('running out of tokens exits 2, with the text so far', async () => {
    const run = await project().turn([{ text: 'Half an', finish: 'length' }])
    expect(run).toMatchObject({ code: 2, result: { reason: 'max-tokens', text: 'Half an' } })
  })

  test.runIf(existsSync('/dev/full'))('an answer that cannot be written exits 1', async () => {
    const run = await project().run(['exec', 'go'], { script: [says('ok')], before: 'exec >/dev/full' })
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot write the output (ENOSPC') })
  })

  test('a current folder that was deleted gets one line', async () => {
    const run = await project().run(['exec', 'go'], { before: 'rmdir "$PWD"' })
    expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/^.*folder no longer exists.*\n$/) })
  })

  test('--timeout exits 124', async () => {
    const run = await project().turn({ end: 'stall' }, ['--timeout', '0.5'])
    expect(run).toMatchObject({ code: 124, result: { reason: 'timeout' } })
  })

  test('a signal keeps the interrupted message', async () => {
    const p = project()
    const { child, output, finished } = await p.start(['exec', '--json', 'go'], {
      script: { text: 'So far', end: 'stall' },
    })
    await expect.poll(() => output.stdout).toContain('So far')
    child.kill('SIGINT')
    const run = await finished
    expect(run).toMatchObject({ code: 130, result: { reason: 'aborted', text: 'So far' } })
    expect(p.events(run.result.sessionId).at(-1)).toMatchObject({ type: 'turn.end', data: { reason: 'aborted' } })
  })

  test.each([
    ['a wrong flag', ['--aprove-all'], {}, /aprove-all.*--help/],
    ['a switch with a value', ['--quiet=1'], {}, /--quiet takes no value/],
    ['a wrong effort', ['--effort', 'extreme'], {}, /--effort takes one of off, low/],
    ['a wrong timeout', ['--timeout', 'soon'], {}, /--timeout takes a number/],
    ['an empty id', ['--resume', ''], {}, /--resume needs a value/],
    ['an unknown session', ['--resume', 'feed'], {}, /no session "feed"/],
    ['nothing to continue', ['--continue'], {}, /no session to continue/],
    ['a missing folder', ['--cwd', 'nowhere'], {}, /no folder at nowhere/],
    ['a missing patch', ['--patch', 'nowhere.yml'], {}, /nowhere.yml does not exist/],
    ['no key', [], { DEEPSEEK_API_KEY: undefined }, /DEEPSEEK_API_KEY/],
    ['an unknown connection', ['--model', 'nobody/model'], {}, /nobody/],
  ])('%s exits 1 with one line and a result record', async (_, flags, env, message) => {
    const run = await project().turn([], flags, { env })
    expect(run.code).toBe(1)
    expect(run.stderr.trimEnd().split('\n')).toEqual([expect.stringMatching(message)])
    expect(run.records).toMatchObject([
      { type: 'result', sessionId: null, reason: 'error', error: expect.stringMatching(message) },
    ])
    expect(run.model.requests).toEqual([])
  })

  test('a refused key exits 1 and is not echoed', async () => {
    const run = await project().turn({ error: { status: 401, message: `Bad key ${API_KEY}` } })
    expect(run).toMatchObject({ code: 1, result: { reason: 'error' } })
    expect(run.stdout + run.stderr).not.toContain(API_KEY)
  })

  test("a plugin's stray exception is named, and ends the run with a result and no stack trace", async () => {
    const p = project()
    const stray = `export default { needs: ['agent'], setup({ agent, host }) {
      for (const hook of ['warning', 'stopped']) host.hooks[hook].tap('stray', () => { throw new Error('again') })
      agent.hooks.step.tap('stray', () => void setTimeout(() => { throw new Error('stray') }))
    } }`
    const run = await p.turn({ end: 'stall' }, p.plugin('stray', stray))
    expect(run).toMatchObject({
      code: 1,
      result: { reason: 'error', error: expect.stringMatching(/^Plugin "stray".*: stray/) },
    })
    expect(run.stderr).not.toMatch(/^\s+at /m)
  })
})

describe('--output-schema', () => {
  const schema = JSON.stringify({
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    properties: { n: { type: 'integer' } },
    required: ['n'],
  })
  const run = (script, text = schema) =>
    project({ 's.json': text }).run(['exec', '--output-schema', 's.json', 'count'], { script })

  test('only the corrected answer is printed', async () => {
    const done = await run(
      [says('Three.'), says('{"n":"3"}'), says('```json\n{"n": 3}\n```')],
      `\ufeff// Counts.\r\n${schema}`,
    )
    expect(done).toMatchObject({ code: 0, stdout: '{"n": 3}\n' })
    expect(done.model.requests[2].messages.at(-1).content).toContain('n: must be integer')
  })

  test.each([
    [{ $async: true, type: 'string' }, '"a"', '1'],
    [{ pattern: '^a\\-\\_$' }, '"a-_"', '"b"'],
    [{ pattern: '^\\p{L}$' }, '"é"', '"1"'],
  ])('%j takes %s and not %s', async (source, good, bad) => {
    const schema = new OutputSchema(project().write('s.json', JSON.stringify(source)))
    expect([await schema.judge(good), await schema.judge(bad)]).toEqual([
      { json: good },
      { problem: expect.any(String) },
    ])
  })

  test('correction is bounded', async () => {
    const failed = await run(says('No.'))
    expect(failed).toMatchObject({ code: 1, stdout: '' })
    expect(failed.model.requests).toHaveLength(3)
  })

  test('an invalid schema fails before any request', async () => {
    const failed = await run([], '{"type":"objekt"}')
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('not a valid JSON Schema') })
    expect(failed.model.requests).toEqual([])
  })

  test.each([
    [' \n', /it is empty/],
    ['{"name": "x", "schema": {}}', /keep only what "schema" holds/],
    ['{\n"type": “object”}', /s.json:2: .*straight double quotes/],
    ['{"type": "string",\n"type": "number"}', /s.json:2: .*given twice/],
  ])('the file %j is refused with its cause', (text, message) => {
    expect(() => new OutputSchema(project().write('s.json', text))).toThrow(message)
  })
})
