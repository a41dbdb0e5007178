import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const toolPlugin = (name: string) =>
  `export default { needs: ['tools'], setup({ tools }) {
     tools.add({ name: '${name}', description: '', parameters: { type: 'object' }, effect: 'read', run: () => 'from ${name}' })
   } }`

test('plugins load from a package, from TypeScript with its own imports, and in place of a built-in', async () => {
  const p = project()
  p.write('../node_modules/@me/pkg/package.json', '{"name":"@me/pkg","type":"module","exports":{"import":"./main.js"}}')
  p.write('../node_modules/@me/pkg/main.js', toolPlugin('packaged'))
  p.write('../replacement.mjs', toolPlugin('replaced'))
  p.write('../typed/schema.ts', `import { z } from 'zod'\nexport const args = z.object({ n: z.number() })`)
  p.write(
    '../typed/index.ts',
    `import { definePlugin, defineTool } from 'dscode/plugin'
     import { args } from './schema.js'
     const factor: number = await Promise.resolve(2)
     export default definePlugin({ needs: ['tools'], setup({ tools }) {
       tools.add(defineTool({ name: 'double', description: '', parameters: args, effect: 'read', run: ({ n }) => String(n * factor) }))
     } })`,
  )
  const patch = p.patch([
    { id: 'shell', name: './replacement.mjs' },
    {
      insert: [
        { id: 'pkg', name: '@me/pkg' },
        { id: 'typed', name: './typed', startSeconds: 50 },
      ],
    },
  ])
  const script = [calls('packaged'), calls('double', { n: 4 }), calls('replaced'), calls('bash'), says('Done.')]
  const run = await p.turn(script, patch)
  expect(run.toolResults.map(({ output }) => output)).toEqual([
    'from packaged',
    '8',
    'from replaced',
    expect.stringContaining('no tool named "bash"'),
  ])
})

test('broken optional plugins are named and skipped, and the rest load', async () => {
  const p = project()
  const optional = { optional: true }
  const run = await p.turn(
    [calls('good'), says('Done.')],
    [
      ...p.plugin('outdated', `import { gone } from 'dscode/plugin'\nexport default gone`, optional),
      ...p.plugin('throws', toolPlugin('bad').replace('})', '}); throw new Error("boom")'), optional),
      ...p.plugin('hangs', 'export default { setup: () => new Promise(() => {}) }', { ...optional, startSeconds: 0.3 }),
      ...p.patch([{ insert: [{ id: 'missing', name: './nowhere.mjs', optional: true }] }]),
      ...p.plugin('good', toolPlugin('good')),
    ],
  )
  expect(run.code).toBe(0)
  for (const id of ['outdated', 'throws', 'hangs', 'missing']) expect(run.notices.join('\n')).toContain(`"${id}"`)
  expect(run.toolResults).toMatchObject([{ output: 'from good' }])
  expect(run.model.requests[0].tools.map(tool => tool.function.name)).not.toContain('bad')
})

test('a required plugin that fails, or bad config, stops the start with the file and line', async () => {
  const p = project()
  const failed = await p.turn([], p.plugin('broken', 'export default { setup() { throw new Error("boom") } }'))
  expect(failed.code).toBe(1)
  expect(failed.records).toMatchObject([{ type: 'result', error: expect.stringMatching(/"broken".*boom/) }])

  const file = p.write('../bad.yml', '- id: shell\n  config:\n    timeoutSeconds: 5\n    timeOut: 5\n')
  const bad = await p.turn([], ['--patch', file])
  expect(bad.code).toBe(1)
  expect(bad.stderr).toContain(`${file}:4: bad config for "shell": timeOut: unknown key`)
})

test("a project's overlay applies only once the folder is trusted, and then stays applied", async () => {
  const p = project({
    '.dscode/config.yml': '- insert:\n    - { id: mine, name: ./mine.mjs }',
    '.dscode/mine.mjs': toolPlugin('mine'),
  })
  const isOffered = async (...flags) => {
    const run = await p.run(['exec', ...flags, 'hi'], { script: [says('Hi.')] })
    return run.model.requests[0].tools.some(tool => tool.function.name === 'mine')
  }
  expect([await isOffered(), await isOffered('--trust'), await isOffered()]).toEqual([false, true, true])
})

test('`run` starts a third-party front end on the client interface', async () => {
  const p = project()
  const frontEnd = `export default { needs: ['client'], setup({ client, host }) {
    host.hooks.ready.tapPromise('mine', async () => {
      const session = await client.open({})
      await session.follow({ after: 0, onEvent: ({ type, data }) => type === 'text' && console.log(data.text) })
      await session.send({ content: 'hi' })
      await session.idle()
      host.exit({ code: 7 })
    })
  } }`
  const run = await p.run(['run', '--trust', ...p.plugin('mine', frontEnd)], { script: [says('Hello.')] })
  expect(run).toMatchObject({ code: 7, stdout: 'Hello.\n' })
})
