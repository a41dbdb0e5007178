import { expect, test } from 'vitest'
import { project, says } from '../support/project.ts'

/** Runs `body` in a real Host, and returns what it returns. `make(said, answered)` stores a closed session. */
async function inHost(p, body, script = []) {
  const source = `export default {
    needs: ['history', 'sessions', 'client'],
    setup({ host, history, sessions, client }) {
      const open = parent => sessions.create({ workspace: host.workspace, parent })
      const say = (session, type, text) =>
        session.append({ type, actor: 'user', data: { key: text, content: [{ type: 'text', text }] } })
      const make = (said, answered) => {
        const session = open()
        say(session, 'user', said)
        say(session, 'assistant', answered)
        session.close()
        return session.id
      }
      const refusal = work => work.then(() => 'done', error => error.message)
      host.hooks.ready.tapPromise('test', async () => {
        host.stdout.write(JSON.stringify(await (async () => { ${body} })()))
        host.exit({ code: 0 })
      })
    },
  }`
  const run = await p.run(['run', '--trust', ...p.plugin('probe', source)], { script })
  expect(run.code, run.stderr).toBe(0)
  return JSON.parse(run.stdout)
}

test('search finds words, their starts, Chinese and titles, and takes any text as text', async () => {
  const expected = {
    缓存: ['zh'],
    存失: ['zh'],
    存缓: [],
    'REDIS 失效': ['zh'],
    redis缓存: ['zh'],
    ｒｅｄｉｓ: ['zh'],
    cafe: ['en'],
    'flak timer': ['en'],
    'flaky 缓存': [],
    'src/app.ts': ['en'],
    '"flaky"': ['en'],
    quarterly: ['en'],
    'flaky OR redis': [],
    'text:( * ^': [],
    '"': [],
    '%': [],
    afterwards: ['zh'],
  }
  const found = await inHost(
    project(),
    `const zh = make('为什么Redis缓存失效了？', '因为过期。')
     const en = make('The café test is flaky', 'A timer in src/app.ts.')
     await history.rename({ id: en, title: 'Quarterly report' })
     await history.list({ search: 'index' })
     const resumed = sessions.claim({ id: zh })
     for (let n = 0; n < 250; n++) say(resumed, 'user', n < 249 ? 'filler' : 'afterwards')
     const found = {}
     for (const search of ${JSON.stringify(Object.keys(expected))}) {
       found[search] = (await history.list({ search })).map(({ id }) => (id === zh ? 'zh' : 'en'))
     }
     return found`,
  )
  expect(found).toEqual(expected)
})

test('states follow the log; holds, hooks and open children keep a session; children go with their parent', async () => {
  const p = project()
  const seen = await inHost(
    p,
    `const parent = open(), child = open(parent), { id } = parent
     const states = []
     for (const type of ['notice', 'turn.start', 'approval.asked', 'approval.answered', 'turn.end']) {
       parent.append({ type, actor: 'user', data: { id: 'a', action: { effect: 'read' } } })
       states.push((await history.get(id)).state)
     }
     for (const [session, cost] of [[parent, 1], [child, 2]]) {
       const usage = { inputTokens: 1, cachedTokens: 0, outputTokens: 0, reasoningTokens: 0, cost }
       session.append({ type: 'usage', actor: 'model', data: { usage } })
     }
     const { cost } = await history.usage(id)
     const listed = (await history.list()).length
     const attempt = () => refusal(history.delete({ id }))
     const attempts = [await attempt()]
     parent.close()
     attempts.push(await attempt())
     child.close()
     history.hold({ id, key: 'tree', reason: 'it owns a worktree' })
     attempts.push(await attempt())
     history.release({ id, key: 'tree' })
     const vetoes = ['it belongs to an automation']
     history.hooks.delete.tap('veto', () => vetoes.pop())
     attempts.push(await attempt(), await attempt())
     return { states, cost, listed, attempts }`,
  )
  expect(seen).toEqual({
    states: ['open', 'working', 'waiting', 'working', 'open'],
    cost: 3,
    listed: 1,
    attempts: ['is open', 'its child', 'worktree', 'automation', 'done'].map(text => expect.stringContaining(text)),
  })
  expect(p.query('SELECT id FROM sessions UNION SELECT session_id FROM events')).toEqual([])
})

test('the slash commands rename, archive, fork and delete, and the title is a fact', async () => {
  const seen = await inHost(
    project(),
    `const session = await client.open({})
     const run = line => session.command({ line })
     const title = async () => (await session.snapshot()).facts.title
     const listed = async () => (await history.list()).map(({ title }) => title)
     await session.send({ content: 'First prompt' })
     await session.idle()
     const titles = [await title()]
     await run('/rename 新的 title')
     titles.push(await title())
     const { open: fork } = await run('/fork')
     await run('/archive')
     const { choices: [keep, remove] } = await run('/delete ' + fork)
     await run(keep.line)
     const lists = [await listed()]
     await run(remove.line)
     await run('/archive undo')
     return { titles, lists: [...lists, await listed()] }`,
    [says('Hi.')],
  )
  expect(seen).toEqual({ titles: ['First prompt', '新的 title'], lists: [['新的 title (fork)'], ['新的 title']] })
})

test('listing reads no log, however many sessions there are, and a damaged event spoils no search', async () => {
  const p = project()
  await inHost(p, `for (let n = 0; n < 1000; n++) make('question ' + n, 'answer'); return null`)
  p.query("UPDATE events SET data = char(0) WHERE type != 'user'")
  const listed = await p.run(['session', 'list', '--json'])
  expect([JSON.parse(listed.stdout).length, listed.stderr]).toEqual([100, expect.stringContaining('--limit 0')])
  const found = await p.run(['session', 'list', '--json', '--limit', '0', '--search', 'question'])
  expect(JSON.parse(found.stdout)).toHaveLength(1000)
})

test('an empty session is neither listed nor continued, and a rewind in a fork points at the same message', async () => {
  const seen = await inHost(
    project(),
    `const source = open()
     for (const text of ['kept', 'dropped']) {
       source.notify({ text: 'not copied', actor: 'user' })
       source.notify({ text: 'not copied', actor: 'user' })
       say(source, 'user', text)
     }
     source.append({ type: 'rewound', actor: 'user', data: { to: source.position - 1 } })
     for (const then = Date.now(); Date.now() === then; ) await new Promise(setImmediate)
     open().close()
     const others = [sessions.latest(host.workspace), ...(await history.list())].filter(({ id }) => id !== source.id)
     const fork = sessions.log((await history.fork({ id: source.id })).id)
     const [first] = fork.events({ after: fork.last({ type: 'rewound' }).data.to - 1 })
     return { others, dropped: first.data.key }`,
  )
  expect(seen).toEqual({ others: [], dropped: 'dropped' })
})

test("deleting a long session leaves none of its words in the file, and another's can still be found", async () => {
  const p = project()
  const found = await inHost(
    p,
    `const kept = make('ordinary', 'words')
     const long = open()
     for (let n = 0; n < 400; n++) say(long, 'user', Array.from({ length: 100 }, (_, at) => n + '_' + (n * 100 + at) + 'zanzibarite').join(' '))
     long.close()
     await history.list({ search: 'index' })
     await history.delete({ id: long.id })
     return (await history.list({ search: 'ordinary' })).map(({ id }) => id === kept)`,
  )
  expect([found, p.bytes(`${p.home}/state.sqlite3`).includes('anzibarite')]).toEqual([[true], false])
  p.query("INSERT INTO history_words (history_words, rank) VALUES ('integrity-check', 1)")
})
