import { createHash } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

test('each resume repeats the last request byte for byte, keeps its model and effort, and extends the chain', async () => {
  const p = project({ 'a.txt': 'one' })
  const flags = ['--model', 'deepseek/deepseek-v4-pro', '--effort', 'max']
  const first = await p.turn([{ reasoning: 'Read it.', ...calls('read', { path: 'a.txt' }) }, says('One.')], flags)
  const { sessionId } = first.result
  p.write('a.txt', 'two')
  const second = await p.turn([says('Two.')], ['--resume', sessionId.slice(0, 8)])
  const third = await p.turn([says('Three.')], ['--continue', '--set', 'agent.systemPrompt=Changed since'])
  expect(third.records[0]).toMatchObject({ sessionId, model: 'deepseek-v4-pro', effort: 'max' })

  const requests = [first, second, third].flatMap(run => run.model.requests)
  expect(requests).toHaveLength(4)
  for (const [index, { messages, ...rest }] of requests.slice(1).entries()) {
    const { messages: before, ...restBefore } = requests[index]
    expect(JSON.stringify(rest)).toBe(JSON.stringify(restBefore))
    expect(JSON.stringify(messages.slice(0, before.length))).toBe(JSON.stringify(before))
    expect(messages).toHaveLength(before.length + 2)
  }

  const rows = p.query('SELECT * FROM events WHERE session_id = ? ORDER BY seq', sessionId)
  expect(rows.map(row => row.type)).toEqual(expect.arrayContaining(['epoch', 'user', 'tool.call', 'turn.end']))
  for (const [index, { seq, time, actor, type, data, hash }] of rows.entries()) {
    const header = JSON.stringify([rows[index - 1]?.hash ?? sessionId, index + 1, time, actor, type])
    expect([seq, hash]).toEqual([index + 1, createHash('sha256').update(header).update(data).digest('hex')])
  }
})

test('another effort or other tools start an epoch that keeps the conversation, and the user is told', async () => {
  const p = project()
  await p.turn([says('One.')])
  const effort = await p.turn([says('Two.')], ['--continue', '--effort', 'off'])
  expect(effort.notices).toContainEqual(expect.stringMatching(/model or effort changed.*cache/))
  const tools = await p.turn([says('Three.')], ['--continue', ...p.patch([{ id: 'shell', disabled: true }])])
  expect(tools.notices).toContainEqual(expect.stringMatching(/tools changed.*cache/))
  const answers = tools.model.requests[0].messages.filter(({ role }) => role === 'assistant')
  expect(answers.map(({ content }) => content)).toEqual(['One.', 'Two.'])
})

test('a resumed session works in its stored workspace, and --cwd overrides that for one run', async () => {
  const p = project()
  const elsewhere = join(p.root, 'elsewhere')
  mkdirSync(elsewhere)
  const resume = ['--sandbox', 'external', '--resume', (await p.turn([says('Hi.')])).result.sessionId]
  const script = [calls('bash', { command: 'pwd' }), says('Done.')]

  const moved = await p.turn(script, [...resume, '--workspace', elsewhere])
  expect(moved.toolResults[0].output.trim()).toBe(elsewhere)
  const stored = await p.turn(script, resume, { cwd: elsewhere })
  expect(stored.toolResults[0].output.trim()).toBe(p.cwd)
  expect(stored.notices).toContainEqual(expect.stringContaining(`works in ${p.cwd}`))
})

test('a session is refused while its owner lives, and after SIGKILL its open call is not run again', async () => {
  const p = project()
  const commands = ['echo 1 >> ran.txt', 'echo 2 >> ran.txt; sleep 300', 'echo 3 >> ran.txt']
  const script = [{ calls: commands.map(command => ({ name: 'bash', arguments: { command } })) }]
  const { child, finished } = await p.start(['exec', '--trust', '--approve-all', 'go'], { script })
  await expect.poll(() => p.exists('ran.txt') && p.read('ran.txt')).toBe('1\n2\n')
  const second = await p.turn([says('No.')], ['--continue'])
  expect(second).toMatchObject({ code: 3, result: { reason: 'blocked', error: expect.stringContaining('in use') } })
  expect(second.model.requests).toEqual([])
  child.kill('SIGKILL')
  await finished

  const run = await p.turn([says('Resumed.')], ['--continue'])
  expect(run.code).toBe(0)
  expect(p.read('ran.txt')).toBe('1\n2\n')
  const results = run.model.requests[0].messages.filter(({ role }) => role === 'tool')
  expect(results.map(({ content }) => content)).toEqual([
    expect.not.stringContaining('Interrupted'),
    expect.stringMatching(/^Interrupted.*may have taken effect/),
    expect.stringMatching(/^Interrupted.*did not run/),
  ])
})

test('a torn write at the end of the journal loses only itself', async () => {
  const p = project()
  await p.turn([says('Kept.')])
  const { child, model, finished } = await p.start(['exec', '--continue', 'again'], { script: { end: 'stall' } })
  await expect.poll(() => model.requests.length).toBe(1)
  child.kill('SIGKILL')
  await finished
  const journal = join(p.home, 'state.sqlite3-wal')
  p.write(journal, Buffer.concat([p.bytes(journal).subarray(0, -2000), Buffer.alloc(100)]))

  expect((await p.turn([says('After.')], ['--continue'])).code).toBe(0)
  const last = await p.turn([says('Again.')], ['--continue'])
  const answers = last.model.requests[0].messages.filter(({ role }) => role === 'assistant')
  expect(answers.map(({ content }) => content)).toEqual(['Kept.', 'After.'])
})

test("a newer version of one plugin's tables, or of the whole file, is refused untouched", async () => {
  const p = project()
  const file = join(p.home, 'state.sqlite3')
  await p.run(['session', 'list'])
  const newerTables = ["UPDATE migrations SET version = version + 99 WHERE owner = 'sessions'"]
  const newerFile = [
    "UPDATE migrations SET version = version - 99 WHERE owner = 'sessions'",
    'PRAGMA user_version = 99',
  ]
  for (const changes of [newerTables, newerFile]) {
    for (const change of changes) p.query(change)
    const before = p.bytes(file)
    expect(await p.turn([])).toMatchObject({ code: 1, stderr: expect.stringContaining('newer version') })
    expect(p.bytes(file).equals(before)).toBe(true)
  }
})

test('a damaged database is named and never overwritten', async () => {
  const p = project()
  const file = p.write(join(p.home, 'state.sqlite3'), 'not a database, but the only copy of something'.repeat(50))
  const before = p.read(file)
  expect(await p.turn([])).toMatchObject({ code: 1, stderr: expect.stringContaining('damaged') })
  expect(p.read(file)).toBe(before)
})

test('16 runs at once in a new home all succeed and lose nothing', async () => {
  const p = project()
  const runs = await Promise.all(Array.from({ length: 16 }, (_, n) => p.turn([says(`Answer ${n}.`)])))
  for (const [n, run] of runs.entries()) {
    expect(run.code, run.stderr).toBe(0)
    expect(JSON.stringify(p.events(run.result.sessionId))).toContain(`Answer ${n}.`)
  }
})

test('damaged events are skipped with a warning, and the whole ones around them resume, twice', async () => {
  const p = project({ 'a.txt': 'alpha', 'b.txt': 'beta' })
  const reads = ['a.txt', 'b.txt'].map(path => calls('read', { path }))
  const { sessionId } = (await p.turn([...reads, says('Remembered.')])).result
  p.query("UPDATE events SET data = substr(data, 1, 20) WHERE type = 'tool.result' AND data LIKE '%alpha%'")
  p.query("UPDATE events SET data = char(0, 0) WHERE type IN ('epoch', 'turn.end')")
  const first = await p.turn([says('Again.')], ['--resume', sessionId])
  expect(first.stderr + first.notices.join()).toMatch(/Event \d+ of session \S+ is damaged/)
  const second = await p.turn([says('Still.')], ['--resume', sessionId])
  expect([first.code, second.code, first.model.rejections, second.model.rejections]).toEqual([0, 0, [], []])
  expect(JSON.stringify(second.model.requests[0].messages)).toMatch(/Do the task.*was lost.*beta.*Remembered.*Again/)
  expect((await p.run(['session', 'verify', sessionId])).code).toBe(1)
})
