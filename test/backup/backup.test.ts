import { execFile } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { create } from '../../plugins/backup/create.ts'
import { restoredAt } from '../../plugins/backup/layout.ts'
import { restore } from '../../plugins/backup/restore.ts'
import { BIN, project, says, startModel } from '../support/project.ts'

function homeWith(files) {
  const p = project()
  for (const [path, content] of Object.entries(files)) p.write(join(p.home, path), content)
  return { p, folder: join(p.root, 'backup') }
}

test('a backup taken during a turn replaces a damaged database, which is kept', async () => {
  const { p, folder } = homeWith({ 'outputs/a/1.txt': 'output' })
  const { sessionId } = (await p.turn([says('Remembered.')])).result
  const working = await p.start(['exec', '--trust', '--continue', 'more'], { script: { end: 'stall' } })
  await expect.poll(() => working.model.requests.length).toBe(1)
  expect(await p.run(['backup', folder])).toMatchObject({ code: 0 })
  const refused = await p.run(['restore', folder])
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(`pid ${working.child.pid}`) })
  working.child.kill('SIGTERM')
  await working.finished

  const damage = 'not a database'.repeat(100)
  p.write(join(p.home, 'state.sqlite3'), damage)
  await expect(create(p.home, { folder: `${folder}2` })).rejects.toThrow('damaged')
  expect(existsSync(`${folder}2`)).toBe(false)
  expect(restoredAt(p.home)).toBeUndefined()
  const before = Date.now()
  const { replaced } = JSON.parse((await p.run(['restore', folder, '--json'])).stdout)
  expect(p.read(join(replaced, 'state.sqlite3'))).toBe(damage)
  expect(restoredAt(p.home)).toBeGreaterThanOrEqual(before)
  const resumed = await p.turn([says('Back.')], ['--resume', sessionId])
  expect(resumed.code, resumed.stderr).toBe(0)
  expect(JSON.stringify(resumed.model.requests[0])).toContain('Remembered.')
})

test('a backup has all state but credentials, logs and caches, and restoring it keeps the present keys', async () => {
  const left = ['credentials.json', 'logs/a.log', 'cache/models.json', 'caches/npm/a', 'run/x']
  const { p, folder } = homeWith({ 'later/data': 'old', ...Object.fromEntries(left.map(name => [name, 'old'])) })
  symlinkSync(p.write('../dotfiles/config.yml', '# mine'), join(p.home, 'config.yml'))
  symlinkSync('data', join(p.home, 'later/link'))
  mkdirSync(join(p.home, 'later/empty'))
  expect(await create(p.home, { folder })).toMatchObject({ files: 2, credentials: false })
  expect(left.filter(name => existsSync(join(folder, name)))).toEqual([])
  expect(statSync(folder).mode & 0o777).toBe(0o700)
  expect(await create(p.home, { folder: `${folder}2`, credentials: true })).toMatchObject({ credentials: true })

  const changed = ['credentials.json', 'later/data'].map(name => p.write(join(p.home, name), 'new'))
  await restore(p.home, folder)
  expect([...changed, join(p.home, 'config.yml')].map(p.read)).toEqual(['new', 'old', '# mine'])
  expect(readlinkSync(join(p.home, 'later/link'))).toBe('data')
  expect(existsSync(join(p.home, 'later/empty'))).toBe(true)
  await restore(p.home, `${folder}2`)
  expect(p.read(changed[0])).toBe('old')
})

test('a backup never goes over other files, or into the home', async () => {
  const { p } = homeWith({ 'config.yml': '' })
  p.write('mine.txt', 'mine')
  await expect(create(p.home, { folder: '' })).rejects.toThrow('Name a folder')
  await expect(create(p.home, { folder: p.cwd })).rejects.toThrow('not empty')
  await expect(create(p.home, { folder: join(p.home, 'in/side') })).rejects.toThrow('inside')
  expect([p.read('mine.txt'), p.exists(join(p.home, 'in'))]).toEqual(['mine', false])
})

const withEntries = (...entries) => {
  return folder => {
    const file = join(folder, 'dscode-backup.json')
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), entries }))
  }
}

test.each([
  ['does not match its checksum', folder => writeFileSync(join(folder, 'config.yml'), '# odd')],
  ['cannot be read', folder => writeFileSync(join(folder, 'dscode-backup.json'), '{"format"')],
  ['newer version', folder => writeFileSync(join(folder, 'dscode-backup.json'), '{"format":2}')],
  ['gone is missing', withEntries({ type: 'file', path: 'gone', bytes: 0, sha256: '' })],
  ['"../out" has no place', withEntries({ type: 'folder', path: '../out' })],
  ['"l/out" has no place', withEntries({ type: 'link', path: 'l', target: '..' }, { type: 'folder', path: 'l/out' })],
])('a spoilt backup changes nothing: %s', async (problem, spoil) => {
  const { p, folder } = homeWith({ 'config.yml': '# old' })
  await create(p.home, { folder })
  const config = p.write(join(p.home, 'config.yml'), '# new')
  spoil(folder)
  await expect(restore(p.home, folder)).rejects.toThrow(problem)
  expect([p.read(config), restoredAt(p.home)]).toEqual(['# new', undefined])
})

test('when no more can be written, a turn and a backup say so, and what was saved is intact', async () => {
  const { p, folder } = homeWith({})
  const { sessionId } = (await p.turn([says('Saved. '.repeat(100_000))])).result
  const model = await startModel([says('Too much. '.repeat(200_000))])
  // A limit on the size of files fails writes as a full disk does, and needs no privileges.
  const cramped = (...args) =>
    promisify(execFile)(
      'bash',
      ['-c', 'ulimit -f 600; exec "$@" </dev/null >/dev/null', '', process.execPath, BIN, ...args],
      {
        cwd: p.cwd,
        env: { ...p.env, DEEPSEEK_BASE_URL: model.url },
      },
    )
  const full = { code: 1, stderr: expect.stringContaining('disk may be full') }
  await expect(cramped('exec', '--trust', '--continue', 'go')).rejects.toMatchObject(full)
  await expect(cramped('backup', folder)).rejects.toMatchObject(full)
  expect(existsSync(folder)).toBe(false)
  expect(await p.run(['session', 'verify', sessionId])).toMatchObject({ code: 0 })
  expect(JSON.stringify(p.events(sessionId))).toContain('Saved.')
})

test('a restore that is killed between two renames stops every start, and the next one keeps all the state', async () => {
  const { p, folder } = homeWith({ a: 'old', b: 'old', 'worktrees/w/file': 'work' })
  await create(p.home, { folder })
  for (const name of ['a', 'b', 'c']) p.write(join(p.home, name), 'new')
  const killer = p.write(
    '../killer.cjs',
    `const fs = require('node:fs'), { renameSync } = fs
     fs.renameSync = (from, to) => from.endsWith('.incoming/b') ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to)`,
  )
  await p.run(['restore', folder], { env: { NODE_OPTIONS: `--require ${killer}` } })
  expect(await p.turn([])).toMatchObject({ code: 1, stderr: expect.stringContaining('cut short') })
  await expect(create(p.home, { folder: `${folder}2` })).rejects.toThrow('cut short')
  const { replaced } = await restore(p.home, folder)
  expect(['a', 'b', 'c'].map(name => p.read(join(replaced, name)))).toEqual(['new', 'new', 'new'])
  expect(['a', 'b', 'worktrees/w/file'].map(name => p.read(join(p.home, name)))).toEqual(['old', 'old', 'work'])
  expect(existsSync(join(folder, 'worktrees'))).toBe(false)
})
