import { join } from 'node:path'
import { expect } from 'vitest'
import { calls, project, ROOT, says, startModel } from '../support/project.ts'
import { run } from './toolchain.ts'

const TSC = join(ROOT, 'node_modules/.bin/tsc')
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

/** A turn in the sandbox, with ripgrep and a plugin in TypeScript. */
export async function expectTurn(dscode: string, PATH: string) {
  const p = project({ 'notes.txt': 'needle\n' })
  const outside = p.write('../user/outside.txt', 'untouched')
  const model = await startModel([
    calls('bash', { command: `echo changed > ${outside}; echo made > inside.txt` }),
    calls('grep', { pattern: 'needle' }),
    calls('shout', { text: 'hello' }),
    says('Done.'),
  ])
  const patch = p.patch([{ insert: [{ id: 'shout', name: p.write('../shout.ts', PLUGIN) }] }])
  const env = { ...p.env, PATH, DEEPSEEK_BASE_URL: model.url }
  const output = await run(p.cwd, [dscode, 'exec', '--json', '--trust', ...patch, 'Work.'], env)
  const results = output.split('\n').flatMap(line => (line.includes('"tool_result"') ? JSON.parse(line).output : []))
  expect(results.slice(1)).toEqual([expect.stringContaining('notes.txt'), 'HELLO'])
  expect([p.read('inside.txt'), p.read(outside)]).toEqual(['made\n', 'untouched'])
}

export async function expectPluginProject({ dscode, PATH, shell }) {
  const p = project()
  await run(p.cwd, [dscode, 'plugin', 'new', 'hello'], { ...p.env, PATH })
  p.write('hello/probe.ts', TYPE_PROBE)
  expect(await shell(join(p.cwd, 'hello'), `npm install && ${TSC} && npm test`)).toMatch(/pass 1/)
}

/** The declarations are checked too, so one that names a package which is not installed fails. */
export async function expectTypesOnTheirOwn({ shell }, tarball: string) {
  const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, skipLibCheck: false }
  const p = project({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'probe.ts': `${TYPE_PROBE}export { testHost } from 'dscode/testing'
import { createAgent } from 'dscode/sdk'
await createAgent({ plugins: [{ needs: ['status'], setup: ({ status }) => status.add({ label: 'a' }) }] })`,
  })
  expect(await shell(p.cwd, `npm install --silent ${tarball} && ${TSC}`)).toBe('')
}
