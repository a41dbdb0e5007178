import { createHash } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { API_KEY, calls, project, says } from '../support/project.ts'

async function talk(p, prompt, script, args = []) {
  const run = await p.run(['exec', '--json', '--trust', '--approve-all', ...args, prompt], { script })
  expect(run.code, run.stderr).toBe(0)
  return Object.assign(run, { id: run.result.sessionId })
}

async function session(p, ...args) {
  const run = await p.run(['session', ...args, '--json'])
  expect(run.code, run.stderr).toBe(0)
  return JSON.parse(run.stdout)
}

const ids = list => list.map(({ id }) => id)

test('sessions are titled, listed by project, renamed, archived and shown with their cost', async () => {
  const p = project({ '../other/file': '' })
  const first = await talk(p, '  Fix the\nlogin \u001b[31mtest', [says('Fixed.')])
  const other = await talk(p, 'Elsewhere', [says('Yes.')], ['--cwd', '../other', '--model', 'unpriced'])
  const listed = await p.run(['session', 'list'])
  expect(listed.stdout).toMatch(new RegExp(`^ID .*\n${first.id} .* closed +Fix the login test\n$`))
  expect(await session(p, 'rename', first.id.slice(0, 8), 'Login,', '007')).toMatchObject({ title: 'Login, 007' })
  await session(p, 'archive', other.id)
  expect(ids(await session(p, 'list', '--all'))).toEqual([first.id])
  expect(ids(await session(p, 'list', '--all', '--archived'))).toEqual([other.id])
  await session(p, 'unarchive', other.id)
  expect(ids(await session(p, 'list', '--all'))).toContain(other.id)
  const { usage } = first.result
  expect(usage.cost).toBeGreaterThan(0)
  expect(await session(p, 'show', first.id)).toMatchObject({
    usage: { inputTokens: usage.inputTokens, cost: usage.cost },
    cacheHitShare: usage.cachedTokens / usage.inputTokens,
  })
  expect((await p.run(['session', 'show', other.id])).stdout).toMatch(/Cost +unknown/)
})

test('a fork sends the same prefix, and leaves the original and its cost alone', async () => {
  const p = project()
  const original = await talk(p, 'Look around', [calls('glob', { pattern: '*' }), says('Empty.')])
  const before = p.events(original.id)
  p.write(join(p.home, 'outputs', original.id, 'saved.txt'), 'long output')
  const fork = await session(p, 'fork', original.id)
  expect(fork).toMatchObject({ title: 'Look around (fork)', state: 'closed' })
  expect(p.events(fork.id).filter(({ type }) => type === 'usage')).toEqual([])
  const outputs = join(p.home, 'outputs', fork.id)
  const script = [calls('read', { path: join(outputs, 'saved.txt') }), says('Still.')]
  const next = await talk(p, 'Again', script, ['--resume', fork.id])
  expect(JSON.stringify(next.model.requests[1].messages)).toMatch(new RegExp(`are now in ${outputs}.*long output`))
  const { messages } = original.model.requests.at(-1)
  expect(next.model.requests[0].messages.slice(0, messages.length)).toEqual(messages)
  expect(p.events(original.id)).toEqual(before)
})

test('a working session is listed as such and cannot be deleted, until its Host dies', async () => {
  const p = project()
  const owner = await p.start(['exec', '--trust', 'go'], { script: { end: 'stall' } })
  await expect.poll(() => owner.model.requests.length).toBe(1)
  const [{ id, state }] = await session(p, 'list')
  expect(state).toBe('working')
  const refused = await p.run(['session', 'delete', id, '--yes'])
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('it is working') })
  owner.child.kill('SIGKILL')
  await owner.finished
  expect(await session(p, 'delete', id, '--yes')).toEqual({ id, deleted: true })
})

test.each(['added', 'configured'])('a plugin that is %s can veto deleting, and hears of it', async how => {
  const p = project({
    'keeper.mjs': `import { existsSync, writeFileSync } from 'node:fs'
      export default { needs: ['history', 'tools'], setup({ history }) {
        history.hooks.delete.tap('keeper', ({ title }) => (existsSync('released') ? undefined : title + ' is on file'))
        history.hooks.deleted.tap('keeper', ({ id }) => writeFileSync('gone', id))
      } }`,
  })
  const { id } = await talk(p, 'The audit', [says('Done.')])
  const rows = [{ insert: [{ id: 'keeper', name: join(p.cwd, 'keeper.mjs') }] }, { id: 'rewind', disabled: true }]
  if (how === 'added') await p.run(['plugin', 'add', 'keeper.mjs'])
  else p.write(join(p.home, 'config.yml'), JSON.stringify(rows))
  const refused = await p.run(['session', 'delete', id, '--yes'])
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('The audit is on file') })
  expect(ids(await session(p, 'list'))).toEqual([id])
  p.write('released', '')
  expect(await session(p, 'delete', id, '--yes')).toEqual({ id, deleted: true })
  expect(p.read('gone')).toBe(id)
})

test('deleting needs the exact id and a yes, and leaves no trace in the home', async () => {
  const p = project({ 'kept.txt': 'mine' })
  const { id } = await talk(p, 'About zanzibarite', [calls('bash', { command: 'seq 1 100000' }), says('Done.')])
  expect(readdirSync(join(p.home, 'outputs', id))).not.toEqual([])
  expect(ids(await session(p, 'list', '--search', 'zanzibarite'))).toEqual([id])
  expect((await p.run(['session', 'delete', id.slice(0, 8), '--yes'])).stderr).toContain('exact id')
  expect((await p.run(['session', 'delete', id])).stderr).toContain('--yes')
  await session(p, 'delete', id, '--yes')
  expect(p.exists(join(p.home, 'outputs', id))).toBe(false)
  const stored = p.bytes(join(p.home, 'state.sqlite3'))
  expect([stored.includes('anzibarite'), stored.includes(id)]).toEqual([false, false])
  expect(p.read('kept.txt')).toBe('mine')
})

test('the record names its actors, can be checked from an export, and shows tampering; logs hold none of it', async () => {
  const p = project()
  const script = [calls('bash', { command: 'echo private-argument' }), says('```\n## 99. user \u001b[2J')]
  const { id } = await talk(p, 'private-prompt', script, ['--set', 'log.level=debug'])
  const { records } = await p.run(['session', 'export', id, '--format', 'jsonl'])
  const actorOf = wanted => records.find(({ type }) => type === wanted).actor
  expect(['user', 'tool.call', 'tool.result'].map(actorOf)).toEqual(['user', 'model', 'plugin:tools'])
  const head = records.reduce((previous, { seq, time, actor, type, data }) => {
    const text = JSON.stringify([previous, seq, time, actor, type]) + JSON.stringify(data)
    return createHash('sha256').update(text).digest('hex')
  }, id)
  expect(await session(p, 'verify', id, '--head', records[2].hash)).toMatchObject({ ok: true, head })
  const { stdout: markdown } = await p.run(['session', 'export', id, '--format', 'markdown'])
  expect(markdown).toContain('````text\n```\n## 99. user\n````')
  expect(markdown).toContain('echo private-argument')

  const logs = readdirSync(join(p.home, 'logs')).map(name => p.read(join(p.home, 'logs', name)))
  expect(logs.join()).toContain('turn ended')
  expect(logs.join()).not.toMatch(new RegExp(`private-|${API_KEY}`))

  const verify = (...args) => p.run(['session', 'verify', id, ...args])
  expect(await verify('--head', 'f'.repeat(64))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('rewritten'),
  })
  p.query('DELETE FROM events WHERE seq = ?', records.length)
  expect(await verify()).toMatchObject({ code: 1, stdout: expect.stringContaining(`${records.length} is missing`) })
  p.query("UPDATE events SET actor = 'hook' WHERE seq IN (3, 5)")
  expect(await verify()).toMatchObject({ code: 1, stdout: expect.stringContaining('Event 3 is altered') })
})

test('outputs unused for 90 days go when a run ends, and newer ones stay', async () => {
  const p = project()
  await talk(p, 'Hello', [says('Hi.')])
  p.query('DELETE FROM history_sweeps')
  const outputs = [89, 91].map(days => {
    const row = "INSERT INTO sessions (id, workspace, created_at, updated_at, head) VALUES (?, '/', 0, ?, '')"
    p.query(row, `aged-${days}`, Date.now() - days * 86_400_000)
    return p.write(join(p.home, 'outputs', `aged-${days}`, 'out.txt'), 'text')
  })
  await talk(p, 'Hello', [says('Hi.')])
  expect(outputs.map(p.exists)).toEqual([true, false])
})
