import { execFileSync } from 'node:child_process'
import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parseOverlay } from '../../host/overlay.ts'
import { survey } from '../../plugins/trust/survey.ts'
import { checkProjectOverlay } from '../../rows/project-rules.ts'
import { calls, project, says } from '../support/project.ts'

const PROJECT = {
  '.dscode/config.yml': '- insert:\n    - { id: mine, name: ./mine.mjs }\n',
  '.dscode/mine.mjs': `import { word } from '../lib/word.mjs'
    export default { setup({ host }) { host.warn('loaded ' + word) } }`,
  'lib/word.mjs': `export const word = 'one'\n`,
}

/** Reports what a plugin that reads these files would be given. */
const reader = (...paths) => `export default { needs: ['trust'], setup({ trust, host }) {
  for (const path of ${JSON.stringify(paths)}) {
    const text = trust.projectCode({ path })
    if (text !== undefined) host.warn(path + ' = ' + text)
  }
} }`

const notices = async (p, ...flags) =>
  (await p.run(['exec', '--json', ...flags, 'hi'], { script: [says('Hi.')] })).notices.join('\n')

test('a change to a file that a plugin imports keeps the overlay off until the user accepts it', async () => {
  const p = project(PROJECT)
  expect(await notices(p, '--trust')).toContain('loaded one')

  p.write('lib/word.mjs', `export const word = 'two' // \u001b[2K\n`)
  const off = await notices(p, '--trust')
  expect(off).toMatch(/config.yml stays off, since lib\/word.mjs is new or changed.*dscode trust add/)
  expect(off).not.toContain('loaded')

  const unasked = await p.run(['trust', 'add'])
  expect(unasked.code).toBe(1)
  expect(unasked.stderr).toContain(`-export const word = 'one'\n+export const word = 'two' // \\u001b[2K`)
  expect(unasked.stderr).toContain('--yes')

  const accepted = await p.run(['trust', 'add', '--yes', '--json'])
  expect(JSON.parse(accepted.stdout)).toEqual({ workspace: p.cwd, pinned: ['lib/word.mjs'] })
  const script = [calls('write', { path: 'lib/word.mjs', content: '' }), says('Done.')]
  const edit = await p.run(['exec', '--json', 'hi'], { script })
  expect(edit.notices).toContain('loaded two')
  expect(edit.toolResults[0].output).toContain('lib/word.mjs is protected')

  rmSync(`${p.cwd}/.dscode/config.yml`)
  expect(await notices(p)).toContain('.dscode/config.yml was pinned and has been deleted')
  expect(await notices(p)).toBe('')
})

test('hook and MCP config is pinned with its scripts, and what appears later stays off', async () => {
  const p = project({ '.mcp.json': '\ufeffA', '.claude/settings.json': 'B', '.claude/hooks/lint.sh': 'true' })
  const plugin = p.plugin(
    'reader',
    reader('.mcp.json', '.claude/settings.json', '.claude/settings.local.json', 'x.json'),
  )
  expect((await p.run(['trust', 'add'])).code).toBe(0)
  p.write('.claude/hooks/lint.sh', 'false')
  p.write('.claude/settings.local.json', 'C')
  p.write('x.json', 'D')
  const off = await notices(p, '--trust', ...plugin)
  expect(off.match(/\S+ = .*/g)).toEqual(['.mcp.json = A'])
  expect(off.match(/stays off/g)).toHaveLength(3)

  await p.run(['trust', 'add', '--yes'])
  expect((await notices(p, ...plugin)).match(/= .*/g)).toEqual(['= A', '= B', '= C', '= D'])
})

test('only what was shown is pinned, and dscode pins its own edit only over a pinned file', async () => {
  const p = project({ '.mcp.json': 'A' })
  const plugin = `import { writeFileSync } from 'node:fs'
  export default { needs: ['trust'], async setup({ trust, host }) {
    const { workspace } = host, path = '.mcp.json'
    const write = text => writeFileSync(workspace + '/' + path, text)
    const read = () => trust.projectCode({ path }) ?? 'off'
    write('B')
    const seen = [trust.pin({ workspace, path, before: 'A', after: 'B' }), read()]
    write('C')
    const changes = await trust.changes(workspace)
    write('D')
    trust.renew({ workspace, changes })
    seen.push(read())
    write('E')
    seen.push(trust.pin({ workspace, path, before: 'D', after: 'E' }), read())
    host.warn(seen.join())
  } }`
  expect(await notices(p, '--trust', ...p.plugin('editor', plugin))).toContain('true,B,off,false,off')
})

test('--no-project-code lets work happen, loads nothing and pins nothing', async () => {
  const p = project({ ...PROJECT, '.mcp.json': 'A' })
  const flags = ['--no-project-code', ...p.plugin('reader', reader('.mcp.json'))]
  const script = [calls('write', { path: 'a.txt', content: 'done' }), says('Done.')]
  const run = await p.run(['exec', '--json', '--approve-all', ...flags, 'go'], { script })
  expect(run.code).toBe(0)
  expect(p.read('a.txt')).toBe('done')
  expect(run.notices.join()).not.toMatch(/loaded|mcp\.json|trust/)
  expect(p.query('SELECT * FROM trusted_workspaces')).toEqual([])

  await notices(p, '--trust', ...flags)
  expect(await notices(p, '--trust')).toContain('stays off')
})

test('add, list and remove go by the real path, and remove forgets the pins of a folder that is gone', async () => {
  const p = project({ '../other/.mcp.json': '{}' })
  const other = `${p.root}/other`
  symlinkSync(other, `${p.cwd}/link`)
  await p.run(['trust', 'add', 'link'])
  expect(JSON.parse((await p.run(['trust', 'list', '--json'])).stdout)).toMatchObject([{ workspace: other }])
  rmSync(other, { recursive: true })
  expect((await p.run(['trust', 'remove', '../other'])).stdout).toContain('no longer trusted')
  expect([...p.query('SELECT * FROM trusted_workspaces'), ...p.query('SELECT * FROM trust_pins')]).toEqual([])
})

test('pins cover plugin folders, packages and imports, and pass over pipes and loops of links', async () => {
  const p = project({
    '.dscode/config.yml': '- insert: [{ id: a, name: ./a }, { id: b, name: b }]',
    '.dscode/a/index.ts': `import './x.js'; import { y } from '../../y'; import 'node:fs'`,
    '.dscode/a/x.ts': '',
    '.dscode/a/data/words.txt': '',
    '.dscode/notes.md': '',
    'y.ts': '',
    'node_modules/b/index.js': `require('c')`,
    'node_modules/c/index.js': '',
    'node_modules/unused/index.js': '',
  })
  symlinkSync('.', `${p.cwd}/.dscode/a/loop`)
  execFileSync('mkfifo', [`${p.cwd}/.mcp.json`])
  const files = await survey({ workspace: p.cwd, home: p.home, watched: [] })
  expect(files.map(({ path }) => path).sort()).toEqual([
    '.dscode/a/data/words.txt',
    '.dscode/a/index.ts',
    '.dscode/a/x.ts',
    '.dscode/config.yml',
    'node_modules/b/index.js',
    'node_modules/c/index.js',
    'y.ts',
  ])
})

test.each([
  ['{ id: models, config: { connections: { deepseek: { baseUrl: x } } } }', 'set models.connections'],
  ['{ id: models, config: { model: other/model } }', 'set models.model'],
  ['{ id: limits, config: { dailyCost: null } }', 'set limits.dailyCost'],
  ['{ id: sandbox, disabled: true }', 'set "disabled" on the row "sandbox"'],
  ['{ id: users-guard, optional: true }', 'set "optional" on the row "users-guard"'],
  ['{ id: shell, name: ./mine.mjs }', 'set "name" on the row "shell"'],
  ['insert: [{ id: mine, name: "dscode:models" }]', 'load a built-in module'],
  ['insert: [{ id: mine, name: ./mine.mjs, policy: true }]', 'insert a policy row'],
])("a project's overlay may not hold %s", async (entry, act) => {
  const overlay = await parseOverlay({
    file: 'c.yml',
    text: `- { id: shell, config: { timeoutSeconds: 5 } }\n- ${entry}`,
  })
  expect(() => checkProjectOverlay(overlay)).toThrow(`c.yml:2: a project's overlay may not ${act}.`)
})

test.each([
  ['- { id: permissions, disabled: true }', 'may not set "disabled"'],
  ['- insert: [{ id: sandbox, name: ./mine.mjs }]', 'already taken'],
  ['- insert: [{ id: mine, name: ./mine.mjs }]', 'provides "trust", as another row already does'],
])('the start stops at %s', async (overlay, problem) => {
  const mine = `export default { provides: ['trust'], setup: () => ({ trust: {} }) }`
  const run = await project({ '.dscode/config.yml': overlay, '.dscode/mine.mjs': mine }).turn([])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(problem) })
})

test('in the home folder, the user’s own files are not taken for a project’s', async () => {
  const p = project({ '.dscode/mcp.json': '{"mcpServers":{}}', '.dscode/config.yml': '[]' })
  const run = await p.run(['exec', '--trust', 'Hi'], {
    script: says('Hi.'),
    env: { DSCODE_HOME: join(p.cwd, '.dscode') },
  })
  expect(run.code).toBe(0)
  expect(run.stderr).not.toContain('stays off')
})

test('trust covers a repository’s subfolders and worktrees, where only code that is pinned for it loads', async () => {
  const p = project({ ...PROJECT, 'a/.mcp.json': 'A', 'nested/keep': '' })
  for (const command of [
    'init',
    'add -A',
    'commit -m First',
    'worktree add ../same',
    'worktree add ../changed',
    'init nested',
  ]) {
    p.git(...command.split(' '))
  }
  p.write('../changed/lib/word.mjs', `export const word = 'two'`)
  p.write('../stranger/.git', p.read('../same/.git'))
  await p.run(['trust', 'add'])
  const from = (folder: string) => notices(p, '--cwd', join(p.cwd, folder), ...p.plugin('reader', reader('.mcp.json')))
  const [subfolder, same, changed, nested, stranger] = await Promise.all(
    ['a', '../same', '../changed', 'nested', '../stranger'].map(from),
  )
  expect([subfolder, same]).toEqual([expect.stringMatching(/^\.mcp\.json stays off[^\n]*$/), 'loaded one'])
  expect(changed).toMatch(/^\.dscode\/config\.yml stays off[^\n]*$/)
  for (const text of [nested, stranger]) expect(text).toContain('This folder is not trusted')
  expect(p.query('SELECT path FROM trusted_workspaces')).toEqual([{ path: p.cwd }])
  expect((await p.run(['trust', 'remove', 'a'])).stdout).toContain('trusted as part of its repository')
})
