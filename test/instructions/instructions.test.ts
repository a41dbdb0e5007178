import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { API_KEY, calls, project, says } from '../support/project.ts'

const DONE = says('Done.')
const markers = request => JSON.stringify(request).match(/(?<=RULE-)[a-z]+/g)

test('files arrive broadest first with their imports, even untrusted, and a subfolder’s on first touch', async () => {
  const p = project({
    '../user/.claude/CLAUDE.md': 'RULE-user @style.md',
    '../user/.claude/style.md': 'RULE-style',
    'AGENTS.md': 'RULE-root',
    'CLAUDE.md': 'RULE-twin',
    'app/AGENTS.md': '\n',
    'app/CLAUDE.md': '\ufeffRULE-app\r\n见@文档/规则.md。 Ask @alice, not `@code.md`.\r\n```\r\n@code.md\r\n```\r\n',
    'app/文档/规则.md': 'RULE-imported @../CLAUDE.md',
    'app/.claude/rules/style/tabs.md': 'RULE-tabs',
    'app/code.md': 'RULE-code',
    'app/api/DEEPCODE.md': 'RULE-api',
    'app/api/deep/a.txt': 'a',
    'app/web/AGENTS.md': 'RULE-web',
    'app/web/b.txt': 'b',
    'app/other/AGENTS.md': 'RULE-other',
  })
  p.git('init')
  const read = calls('read', { path: 'api/deep/a.txt' })
  const script = [{ calls: [...read.calls, ...read.calls] }, read, calls('bash', { command: 'cat web/b.txt' }), DONE]
  const options = { script, cwd: join(p.cwd, 'app') }
  const untrusted = await p.run(['exec', '--json', 'Go'], { ...options, script: DONE })
  const standing = ['user', 'style', 'root', 'app', 'imported', 'tabs']
  expect(markers(untrusted.model.requests[0])).toEqual(standing)
  expect(JSON.stringify(untrusted.model.requests[0])).not.toMatch(/\\r|\ufeff/)

  const run = await p.turn(script, ['--sandbox', 'external'], options)
  expect(run.model.rejections).toEqual([])
  expect(markers(run.model.requests[1])).toEqual([...standing, 'api'])
  expect(markers(run.model.requests[3])).toEqual([...standing, 'api', 'web'])
  expect(run.notices.filter(text => /instructions|import/.test(text))).toEqual([
    `Loaded instructions from ~/.claude/CLAUDE.md, ~/.claude/style.md, ${p.cwd}/AGENTS.md, CLAUDE.md, 文档/规则.md, .claude/rules/style/tabs.md.`,
    'Loaded instructions from api/DEEPCODE.md.',
    'Loaded instructions from web/AGENTS.md.',
  ])
})

test('links and imports expose nothing hidden or outside the workspace, and each is named', async () => {
  const p = project({
    'CLAUDE.md': 'RULE-kept @../outside.md @~/.ssh/id @link.md @private.txt @.git/token @gone.md @wide.md @key.txt',
    '../outside.md': 'RULE-outside',
    '../user/.ssh/id': 'RULE-key',
    '.git/token': 'RULE-token',
    'private.txt': 'RULE-private',
    'wide.md': Buffer.from('\ufeffRULE-wide', 'utf16le'),
    'key.txt': API_KEY,
  })
  for (const name of ['AGENTS.md', 'link.md']) symlinkSync(join(p.root, 'outside.md'), join(p.cwd, name))
  const run = await p.turn(DONE, p.patch([{ id: 'permissions', config: { denyRead: ['private.txt'] } }]))
  expect(markers(run.model.requests[0])).toEqual(['kept'])
  expect(JSON.stringify(run.model.requests)).not.toContain(API_KEY)
  const causes = ['AGENTS.md leads outside', 'outside.md leads outside', 'id leads outside', 'link.md leads outside']
  causes.push('private.txt is, or', '.git/token is, or', 'gone.md does not exist', 'wide.md is not UTF-8')
  expect(run.notices.filter(text => text.startsWith('Skipped'))).toEqual(
    causes.map(cause => expect.stringContaining(cause)),
  )
})

test('a cut or a change is told, the request only grows, and compaction keeps the words', async () => {
  const p = project({
    '../dscode-home/AGENTS.md': `RULE-long ${'字'.repeat(2000)} RULE-end`,
    'AGENTS.md': 'RULE-old',
    'api/AGENTS.md': 'RULE-api',
    'api/a.txt': 'a',
  })
  const small = p.patch([{ id: 'instructions', config: { maxBytes: 2000 } }])
  const talk = { ...calls('read', { path: 'api/a.txt' }), text: 'word '.repeat(3000) }
  const first = await p.turn([talk, talk, DONE], small)
  expect(first.notices.join()).toMatch(/dscode-home\/AGENTS.md was cut/)
  const before = first.model.requests.at(-1)
  expect(markers(before)).toEqual(['long', 'old', 'api'])
  expect(JSON.stringify(before)).not.toContain('\ufffd')

  p.write('AGENTS.md', 'RULE-new')
  const second = await p.turn(DONE, [...small, '--continue'])
  expect(second.notices).toContain('AGENTS.md has changed since the last session.')
  const [after] = second.model.requests
  expect({ ...after, messages: after.messages.slice(0, before.messages.length) }).toEqual(before)

  await p.run(['exec', '--continue', '/compact'], { script: says('A summary.') })
  const third = await p.turn(DONE, [...small, '--continue'])
  const text = JSON.stringify(third.model.requests[0])
  expect(text).toMatch(/A summary/)
  expect(text.match(/<skills>/g)).toHaveLength(1)
  expect(markers(third.model.requests[0])).toEqual(['api', 'long', 'new'])
  expect(third.notices.join()).not.toContain('has changed')
})
