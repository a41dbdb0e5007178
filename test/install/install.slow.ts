import { execFile } from 'node:child_process'
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import sqlite from 'better-sqlite3/package.json' with { type: 'json' }
import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { requireProgram } from '../support/programs.ts'
import { calls, project, ROOT, says, startModel, temporaryFolder } from '../support/project.ts'

const MAX_MEGABYTES = 100
const PLUGIN = `import { definePlugin, defineTool } from 'dscode/plugin'
import * as z from 'zod'

const shout = defineTool({
  name: 'shout',
  description: 'Say it louder.',
  parameters: z.object({ text: z.string() }),
  effect: 'read',
  run: ({ text }): string => text.toUpperCase(),
})

export default definePlugin({ needs: ['tools'], setup: ({ tools }) => void tools.add(shout) })
`
const TYPE_PROBE = `import { definePlugin } from 'dscode/plugin'

definePlugin({
  needs: ['store', 'agent'],
  setup({ store, agent }) {
    agent.hooks.turnStart.tap('probe', () => void store.sql('SELECT 1').get())
    // @ts-expect-error
    store.database.nothing()
    // @ts-expect-error
    agent.hooks.turnStart.nothing()
  },
})
`

/** The user's own npm settings, without those that `npm run` adds to describe this checkout. */
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_|global_)?prefix)/.test(name)),
)

async function run(cwd: string, [program, ...args]: string[], env = userEnv) {
  const running = promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })
  running.child.stdin.end()
  const { stdout } = await running.catch(error => expect.fail(`${error.message}\n${error.stdout}`))
  return stdout
}

/** A new repository of the checkout's files as they are now, with nothing installed or built. */
async function repository() {
  const folder = temporaryFolder()
  const files = await run(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of files.split('\0').filter(file => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(folder, file))
  }
  await run(folder, ['git', 'init'])
  await run(folder, ['git', 'add', '.'])
  await run(folder, ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'All'])
  return folder
}

/** Offers the checkout's SQLite addon where its installer looks for a prebuilt one, which saves minutes of compiling. */
async function withPrebuiltSqlite() {
  const folder = temporaryFolder()
  const name = `better-sqlite3-v${sqlite.version}-node-v${process.versions.modules}-${process.platform}-${process.arch}`
  const archive = ['tar', '-czf', join(folder, `${name}.tar.gz`), 'build/Release/better_sqlite3.node']
  await run(join(ROOT, 'node_modules/better-sqlite3'), archive)
  return { ...userEnv, npm_config_better_sqlite3_local_prebuilds: folder }
}

async function installGlobally(source: string) {
  const prefix = temporaryFolder()
  await run(prefix, ['npm', 'install', '--global', '--prefix', prefix, source], await withPrebuiltSqlite())
  return prefix
}

async function megabytesIn(folder: string) {
  return (Number.parseInt(await run(folder, ['du', '-sk', '.']), 10) * 1024) / 1e6
}

async function expectTurn(dscode: string) {
  const p = project({ 'notes.txt': 'needle\n' })
  const outside = p.write('../user/outside.txt', 'untouched')
  const model = await startModel([
    calls('bash', { command: `echo changed > ${outside}; echo made > inside.txt` }),
    calls('grep', { pattern: 'needle' }),
    calls('shout', { text: 'hello' }),
    says('Done.'),
  ])
  const patch = p.patch([{ insert: [{ id: 'shout', name: p.write('../shout.ts', PLUGIN) }] }])
  const env = { ...p.env, DEEPSEEK_BASE_URL: model.url }
  const output = await run(p.cwd, [dscode, 'exec', '--json', '--trust', ...patch, 'Work.'], env)
  const results = output.split('\n').flatMap(line => (line.includes('"tool_result"') ? JSON.parse(line).output : []))
  expect(results.slice(1)).toEqual([expect.stringContaining('notes.txt'), 'HELLO'])
  expect([p.read('inside.txt'), p.read(outside)]).toEqual(['made\n', 'untouched'])
}

async function expectPluginProject(dscode: string) {
  const p = project()
  await run(p.cwd, [dscode, 'plugin', 'new', 'hello'], p.env)
  p.write('hello/probe.ts', TYPE_PROBE)
  const folder = join(p.cwd, 'hello')
  await run(folder, ['npm', 'install'])
  await run(folder, [join(ROOT, 'node_modules/.bin/tsc')])
  expect(await run(folder, ['npm', 'test'])).toMatch(/pass 1/)
}

async function expectWorkingInstallation(prefix: string) {
  const dscode = join(prefix, 'bin/dscode')
  expect(await run(prefix, [dscode, '--version'])).toBe(`${manifest.version}\n`)
  await expectTurn(dscode)
  await expectPluginProject(dscode)

  const read = (path: string) => readFileSync(join(prefix, 'lib/node_modules/dscode', path), 'utf8')
  expect(JSON.parse(read('schemas/overlay.schema.json')).title).toBe('A dscode overlay')
  for (const bundled of ['yargs', 'openai', 'pino', 'preact', 'unbash', '@earendil-works/pi-tui']) {
    expect(read('dist/THIRD-PARTY-LICENSES.txt')).toContain(`\n${bundled} `)
  }
  // Compiling SQLite leaves its objects behind, so count those of the checkout too.
  const size = await megabytesIn(prefix)
  const compiled = size + (await megabytesIn(join(ROOT, 'node_modules/better-sqlite3/build')))
  console.log(`Installed size: ${size.toFixed(1)} MB, or ${compiled.toFixed(1)} MB with SQLite's build folder`)
  expect(compiled).toBeLessThan(MAX_MEGABYTES)
}

test('from the tarball of a new clone', async context => {
  requireProgram(context, 'bwrap')
  const [clone, packed] = [await repository(), temporaryFolder()]
  await run(clone, ['npm', 'pack', '--pack-destination', packed], await withPrebuiltSqlite())
  rmSync(clone, { recursive: true })
  await expectWorkingInstallation(await installGlobally(join(packed, `dscode-${manifest.version}.tgz`)))
})

test('from a git URL', async context => {
  requireProgram(context, 'bwrap')
  const clone = await repository()
  const prefix = await installGlobally(`git+file://${clone}`)
  rmSync(clone, { recursive: true })
  await expectWorkingInstallation(prefix)
})
