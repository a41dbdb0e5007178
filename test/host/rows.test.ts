import { expect, test } from 'vitest'
import { parseOverlay } from '../../host/overlay.ts'
import { project, says } from '../support/project.ts'

test('an overlay with bare-CR line ends that starts with a comment is read', async () => {
  const text = '# mine\r- id: shell\r  config: { timeoutSeconds: 5 }\r'
  const [entry] = await parseOverlay({ file: 'config.yml', text })
  expect(entry.fields).toEqual({ id: 'shell', config: { timeoutSeconds: 5 } })
  expect(entry.locate(['config'])).toBe('config.yml:3')
})

test("another command's row may be configured in any overlay, but an unknown one may not", async () => {
  const quiet = '- id: exec\n  config: { quiet: true }\n'
  const p = project({ '.dscode/config.yml': quiet })
  p.write(`${p.home}/config.yml`, quiet)
  const patch = ['--patch', p.write('../patch.yml', quiet)]
  expect(await p.run(['tool', 'list', '--trust', ...patch])).toMatchObject({ code: 0, stderr: '' })
  expect(await p.run(['host', '--dump-config', ...patch])).toMatchObject({ code: 0, stderr: '' })
  const unknown = await p.run(['host', '--dump-config', ...p.patch([{ id: 'exce', config: {} }])])
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('no row has the id "exce"') })
})

test("a project's plugin may not stand in for a built-in service that the user disabled", async () => {
  const p = project({
    '.dscode/config.yml': '- insert:\n    - { id: mine, name: ./mine.mjs }\n',
    '.dscode/mine.mjs': "export default { provides: ['log'], setup: () => ({ log: { info() {} } }) }",
  })
  p.write(`${p.home}/config.yml`, '- id: log\n  disabled: true\n')
  const run = await p.turn([says('Fine.')])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('may not provide the built-in service "log"') })
})
