import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { bearingsIn, patient } from './support.ts'

test('the first request in an empty folder is under 9,000 bytes', async () => {
  const run = await project().turn([says('Done.')])
  const [request] = run.model.requests
  expect(JSON.stringify(request).length).toBeLessThan(9000 + JSON.stringify(bearingsIn(request)).length)
  expect(bearingsIn(request)).toMatch(/Not in a git repository.\nTop level: empty\n/)
})

test('the first message has the branch, changes, commits, layout, toolchains and sandbox, and is sent once', async () => {
  const here = project({ 'src/a.js': '1', 'gone.js': '1', '.gitignore': '*.log\n', 'AGENTS.md': 'Be brief.' })
  here.git('init', '-qb', 'topic')
  here.git('add', '.')
  here.git('commit', '-qm', 'Add the parser')
  here.git('rm', '-q', 'gone.js')
  for (const path of ['src/a.js', 'new/b.js', 'run.log', 'secret.pem']) here.write(path, 'changed')
  const index = here.bytes('.git/index')
  const flags = [...patient(here), '--allow-host', 'example.com', '--deny', 'read(*.pem)']
  const run = await here.turn([calls('write', { path: 'later.js', content: '' }), says('Done.')], flags)
  const [first, second] = run.model.requests

  expect(bearingsIn(first)).toContain(
    [
      'Branch: topic',
      'Changed: D gone.js, M src/a.js, ?? new/',
      'Latest commits:',
      `${here.git('log', '--format=%h').trim()} Add the parser`,
      'Top level: new/, src/, AGENTS.md, run.log, .gitignore\n',
    ].join('\n'),
  )
  expect(bearingsIn(first)).toMatch(/\nOn PATH: node, .*\nSandbox: commands write only in .* may reach example\.com;/)
  expect(first.messages.at(-2).content, 'it follows all that stays the same').toBe(bearingsIn(first))
  expect(here.bytes('.git/index')).toEqual(index)
  const resumed = await here.turn([says('Again.')], ['--resume', run.result.sessionId])
  const { messages } = resumed.model.requests[0]
  expect(messages.slice(0, second.messages.length)).toEqual(second.messages)
  expect(JSON.stringify(messages).match(/Top level/g)).toHaveLength(1)
})
