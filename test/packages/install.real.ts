import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { parseSource } from '../../plugins/packages/source.ts'
import { serve } from '../support/loopback.ts'
import { project, ROOT } from '../support/project.ts'
import { toolPlugin } from './support.ts'

const run = promisify(execFile)
const OFFLINE = { npm_config_offline: 'true', npm_config_update_notifier: 'false', npm_config_audit: 'false' }

test('a new plugin installs, passes its test, type-checks, and loads unbuilt from a tarball and from git', async () => {
  const p = project()
  expect((await p.run(['plugin', 'new', 'hello'])).code).toBe(0)
  const there = { cwd: `${p.cwd}/hello`, env: { ...p.env, ...OFFLINE } }
  await run('npm', ['install'], there)
  expect((await run('npm', ['test'], there)).stdout).toMatch(/pass 1/)
  const probe = `import { definePlugin } from 'dscode/plugin'
    definePlugin({ needs: ['permissions', 'packages'], setup: ({ packages }) => void packages.list() })
    // @ts-expect-error
    definePlugin({ needs: ['nothing'], setup() {} })`
  p.write('hello/probe.ts', probe)
  await run(`${ROOT}/node_modules/.bin/tsc`, [], there)

  await run('npm', ['pack', '--pack-destination', p.root], there)
  const added = await p.run(['plugin', 'add', '../hello-0.1.0.tgz', '--json'], { env: OFFLINE })
  expect(JSON.parse(added.stdout)).toMatchObject({ id: 'hello', version: '0.1.0', state: 'enabled' })
  const call = ['tool', 'call', 'hello_greet', '{"name":"you"}']
  expect((await p.run(call)).stdout).toBe('Hello, you!\n')
  await p.run(['plugin', 'remove', 'hello', '--yes'])
  expect(readdirSync(`${p.home}/plugins`)).toEqual([])

  const git = (...args: string[]) => p.git('-C', 'hello', ...args)
  git('init')
  git('add', '.')
  git('commit', '-m', 'First')
  await p.run(['plugin', 'add', `file://${there.cwd}`])
  p.write('hello/index.ts', p.read('hello/index.ts').replace("'Hello'", "'Welcome'"))
  git('commit', '-am', 'Second')
  const updated = await p.run(['plugin', 'update', 'hello', '--json'])
  expect(JSON.parse(updated.stdout).commit).toBe(git('rev-parse', 'HEAD').trim())
  expect((await p.run(call)).stdout).toBe('Welcome, you!\n')

  p.write('hello/package.json', '{')
  git('commit', '-am', 'Third')
  expect((await p.run(['plugin', 'update', 'hello'])).code).toBe(1)
  expect((await p.run(call)).stdout).toBe('Welcome, you!\n')
  expect(readdirSync(`${p.home}/plugins`)).toHaveLength(1)
}, 120_000)

test('a package from a registry is installed at an exact version, without its scripts or its peers', async () => {
  const p = project()
  const scripts = { postinstall: `touch ${p.cwd}/ran` }
  const manifest = { name: '@acme/count', version: '1.2.3', main: 'a.mjs', scripts, peerDependencies: { dscode: '*' } }
  p.write('package/package.json', JSON.stringify(manifest))
  p.write('package/a.mjs', toolPlugin('count', "'3'"))
  await run('tar', ['czf', 'count.tgz', 'package'], { cwd: p.cwd })
  const asked: string[] = []
  const port = await serve(({ url = '' }, response) => {
    asked.push(decodeURIComponent(url))
    const versions = { '1.2.3': { ...manifest, dist: { tarball: `http://127.0.0.1:${port}/count.tgz` } } }
    const packument = JSON.stringify({ name: manifest.name, 'dist-tags': { latest: '1.2.3' }, versions })
    response.end(url.endsWith('.tgz') ? p.bytes('count.tgz') : packument)
  })
  const env = { npm_config_registry: `http://127.0.0.1:${port}` }
  const added = await p.run(['plugin', 'add', '@acme/count', '--json'], { env })
  const { id, path } = JSON.parse(added.stdout)
  expect(id).toBe('acme-count')
  expect(JSON.parse(p.read(`${path}/../../../package.json`)).dependencies).toEqual({ '@acme/count': '1.2.3' })
  expect(p.exists('ran')).toBe(false)
  expect(asked).not.toContain('/dscode')
  expect((await p.run(['tool', 'call', 'count'])).stdout).toBe('3\n')
})

test('sources are told apart', () => {
  expect(parseSource('npm:test@^1')).toEqual({ from: 'npm', spec: 'test@^1' })
  expect(parseSource('git@example.com:a/b.git#v1')).toMatchObject({ from: 'git' })
  expect(parseSource('https://example.com/a.tgz')).toMatchObject({ from: 'npm' })
  for (const source of ['', '--registry=x', './gone', 'a/b']) expect(() => parseSource(source)).toThrow('nothing at')
  expect(() => parseSource('https://me:token@example.com/a.git')).toThrow('credentials')
})
