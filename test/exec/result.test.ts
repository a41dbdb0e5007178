import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const PLUGIN = `export default {
  needs: ['tools', 'agent', 'commands'],
  setup({ tools, agent, commands }) {
    commands.add({ name: 'show', description: '', run: () => ({
      text: 'Changes', diff: '-a\\n+b\\n', choices: [{ label: 'Keep', line: '/show yes', current: true }],
    }) })
    tools.add({ name: 'delegate', description: '', parameters: { type: 'object' }, effect: 'session',
      async run(_, { session }) {
        for (const paths of [['b', 'a'], ['a']]) session.append({ type: 'files.changed', actor: 'plugin', data: { paths } })
        const child = await agent.open({ parent: session })
        agent.send({ session: child, content: 'Go', actor: 'model' })
        await agent.idle(child)
        return 'ok'
      } })
  },
}`

test('the result counts what children spend, and each changed file once', async () => {
  const p = project()
  const text = 'Done \u009b2J\u001b[2J'
  const run = await p.turn([calls('delegate'), says('Child'), says(text)], p.plugin('extra', PLUGIN))
  expect(run.result).toMatchObject({ text, changedFiles: ['a', 'b'], usage: { inputTokens: 300, cacheHitShare: 0.6 } })
  expect(run.result.usage.cost).toBeGreaterThan(0)
  expect(run.stdout + run.stderr).not.toMatch(/[^\P{Cc}\n]/u)
})

test("a slash command's diff and choices are printed", async () => {
  const p = project()
  const run = await p.run(['exec', '--trust', ...p.plugin('extra', PLUGIN), '/show'])
  expect(run.stdout).toBe('Changes\n-a\n+b\n* /show yes  Keep\n')
})
