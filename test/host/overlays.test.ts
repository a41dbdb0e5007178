import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { compose } from '../../host/compose.ts'
import { parseOverlay } from '../../host/overlay.ts'
import { setOverlay } from '../../rows/assignments.ts'
import { project } from '../support/project.ts'

const BASE = `- insert:
    - { id: a, name: ./a.mjs, config: { n: 1, list: [1, 2], deep: { x: 1, y: 2 } } }
    - { id: guard, name: ./guard.mjs, policy: true }
`

async function composed(text: string, file = 'patch.yml') {
  return compose([await parseOverlay({ file: 'base.yml', text: BASE }), await parseOverlay({ file, text })])
}

describe('composition', () => {
  test('config merges by key, null removes a key, and a list is replaced whole', async () => {
    const [row] = await composed('- id: a\n  config: { n: null, list: [3], deep: { y: 5 } }')
    expect(row.config).toEqual({ list: [3], deep: { x: 1, y: 5 } })
  })

  test.each(['', '\n', '# only a comment\n', '---\n', '[]'])('%j is an empty overlay', async text => {
    expect(await composed(text)).toHaveLength(2)
  })

  test('JSON may have comments, tabs, CRLF and trailing commas', async () => {
    const text = '// mine\r\n[\r\n\t{ "id": "a", /* why */ "config": { "n": "http://x", }, },\r\n]\r\n'
    expect((await composed(text, 'patch.json'))[0].config.n).toBe('http://x')
  })

  test.each([
    ['- id: a\n- id: b', /^patch.yml:2: no row has the id "b".*a, guard/],
    ['- id: a\n  confg: {}', /^patch.yml:2: confg: unknown key.*config/],
    ['- insert:\n    - id: a\n      name: x', /^patch.yml:2: the id "a" is already taken at base.yml:2/],
    ['- insert:\n    - id: c', /^patch.yml:2: insert.0.name/],
    ['- id: guard\n  optional: true', /^patch.yml:2: "guard" is a policy row/],
    ['- id: guard\n  policy: false', /^patch.yml:2: policy: unknown key/],
    ['- id: a\n---\n- id: a', /^patch.yml:2: "---" starts a second document/],
    ['```yaml\n- id: a\n```', /^patch.yml:1: a Markdown fence/],
    ['- id: a\n\u00a0\u00a0disabled: true', /^patch.yml:2: a no-break/],
    ['- id: a\n  disabled：true\n  optional: true', /^patch.yml:2: a full-width colon/],
    ['- id: a\n\tdisabled: true', /^patch.yml:2: .*not tabs/],
    ['id: a', /^patch.yml:1: an overlay is a list/],
    ['- id: a\n  id: a', /^patch.yml:2: Map keys must be unique/],
    ['- id: a\n  config: { n: !!js/function "x" }', /^patch.yml:2: Unresolved tag/],
    ['- id: a\n  config: { glob: *.ts }', /^patch.yml:2: .*quotes/],
    ['- id: a\n  config: &x { n: *x }', /^patch.yml:2: \*x is part of the value/],
  ])('%j is refused with its place and the fix', async (text, message) => {
    await expect(composed(text)).rejects.toThrow(message)
  })

  test.each([
    ['a.n=600', { n: 600 }],
    ['a.on=true', { on: true }],
    ['a.deep.x=[1, two]', { deep: { x: [1, 'two'] } }],
    ['a.text=Note: be brief # always', { text: 'Note: be brief # always' }],
    ['a.url=http://h/?a=b', { url: 'http://h/?a=b' }],
    ['a.glob=*.ts', { glob: '*.ts' }],
    ['a.n=null', { n: null }],
  ])('--set %s', (assignment, config) => {
    expect(setOverlay([assignment])[0].fields.config).toEqual(config)
  })
})

describe('--dump-config', () => {
  const shell = (seconds: number) => `- id: shell\n  config: { timeoutSeconds: ${seconds} }\n`

  test('shows every overlay in order, and starts nothing', async () => {
    const p = project({ '.dscode/config.yml': shell(2) })
    const user = p.write(`${p.home}/config.yml`, `\ufeff${shell(1)}`)
    const patch = p.write('../patch.yml', shell(3))
    const loud = p.plugin('loud', 'throw new Error("loaded")')
    const args = ['exec', '--trust', '--dump-config', '--set', 'shell.timeoutSeconds=4', '--patch', patch, ...loud]
    const run = await p.run(args)
    expect(run).toMatchObject({ code: 0, stderr: '' })
    const rows = parse(run.stdout)
    expect(rows.find(row => row.id === 'shell')).toMatchObject({
      config: { timeoutSeconds: 4 },
      layers: [expect.stringMatching(/base.yml$/), user, `${p.cwd}/.dscode/config.yml`, patch, expect.any(String)],
    })
    expect(rows.map(row => row.id)).toEqual(expect.arrayContaining(['exec', 'loud']))
    expect(run.model.requests).toEqual([])
  })

  test('leaves the home alone', async () => {
    const p = project()
    expect((await p.run(['exec', '--dump-config'])).code).toBe(0)
    expect(p.exists(p.home)).toBe(false)
  })
})
