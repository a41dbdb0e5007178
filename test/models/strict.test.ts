import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { service, TOOLS } from './support.ts'

test('with strictTools the built-in tools go to /beta in the strict dialect, and a null means "not given"', async () => {
  const p = project({ 'a.txt': 'apple' })
  const paths = []
  const first = ({ path }) => paths.push(path) && calls('read', { path: 'a.txt', offset: null, limit: null })
  const run = await p.turn([first, says('Done')], ['--set', 'models.connections.deepseek.options.strictTools=true'])
  expect(run.model.rejections).toEqual([])
  expect(paths).toEqual(['/beta/chat/completions'])
  expect(run.model.requests[0].tools.every(tool => tool.function.strict)).toBe(true)
  expect(run.toolResults).toMatchObject([{ ok: true, output: expect.stringContaining('apple') }])
})

test('one schema that strict mode cannot say leaves the whole request ordinary', async () => {
  const { ask, server } = await service(says('A'), { local: { options: { strictTools: true } } })
  const open = {
    name: 'open',
    description: '',
    parameters: { type: 'object', properties: { data: { type: 'object' } } },
  }
  await ask({ tools: [...TOOLS, open] })
  expect(server.requests[0].tools.map(tool => tool.function)).toEqual([...TOOLS, open])
})

test('the user is told once which tool turns strict mode off', async () => {
  const p = project()
  const tool =
    "{ name: 'open', description: 'x', parameters: { type: 'object', additionalProperties: true }, run: () => '' }"
  const plugin = p.plugin('open', `export default { needs: ['tools'], setup: ({ tools }) => void tools.add(${tool}) }`)
  const strict = ['--set', 'models.connections.deepseek.options.strictTools=true']
  const run = await p.turn([calls('open'), says('Done')], [...plugin, ...strict])
  expect(run.notices).toEqual([expect.stringMatching(/^Strict schemas are off.*: open\.$/)])
})
