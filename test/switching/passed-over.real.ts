import { expect, test } from 'vitest'
import { project, says } from '../support/project.ts'

const said = async p => (await p.run(['exec', '--trust', 'Go.'], { script: says('Done.') })).stderr
const doctor = async p => (await p.run(['doctor'])).stdout
const guard = timeout =>
  JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'exit 2', timeout }] }] } })
const FORBID = 'prefix_rule(pattern = ["git", "push"], decision = "forbidden")\n'

test("the user's own hooks are named once, and are a warning until they are imported", async () => {
  const p = project({ '../user/.claude/settings.json': guard(5) })
  expect(await doctor(p)).toMatch(/warning +unused .*settings.json: its hooks \(PreToolUse\).*\n.*dscode import claude/)
  expect(await said(p)).toContain('its hooks (PreToolUse), until "dscode import claude"')
  expect(await said(p)).not.toContain('Not used')
  await p.run(['import', 'claude', '--yes'])
  expect(await doctor(p)).not.toContain('its hooks')
  expect((await p.run(['import', 'claude', '--yes'])).stdout).toContain('Already there.')
  p.write('../user/.claude/settings.json', guard(9))
  expect((await p.run(['import', 'claude', '--yes'])).stdout).toContain('dscode has a different one')
})

test('files that have no effect are named once, and doctor lists them', async () => {
  const p = project({
    '../user/.codex/rules/default.rules': FORBID,
    '../user/.codex/AGENTS.md': 'One.',
    '../user/.claude/CLAUDE.md': 'Another.',
    '../user/.claude/rules/style.md': 'Tabs.',
    '.codex/rules/team.rules': FORBID.replace('push', 'reset'),
    '.codex/config.toml': 'model = "x"',
    '.claude/output-styles/terse.md': 'Be terse.',
  })
  const [listed, first] = [await doctor(p), await said(p)]
  for (const name of ['default.rules', 'CLAUDE.md', '.claude/rules', 'team.rules', 'config.toml', 'output-styles']) {
    for (const text of [listed, first]) expect(text).toMatch(new RegExp(`Not used from .*${name}`))
  }
  expect(listed.match(/warning +unused .*/g)).toEqual([
    expect.stringContaining('default.rules'),
    expect.stringContaining('team.rules'),
  ])
  expect(await said(p)).not.toContain('Not used')
  await p.run(['import', 'codex', '--yes'])
  p.write('../user/.claude/CLAUDE.md', 'One.\n')
  expect(await doctor(p)).not.toMatch(/default.rules|CLAUDE.md/)
})

test('a file that cannot be read stops no turn', async () => {
  const p = project({ '../user/.codex/hooks.json': '{ "hooks": ', '.codex/rules/a.rules/b': '' })
  const { code, stderr } = await p.run(['exec', 'Go.'], { script: says('Done.') })
  expect([code, stderr.match(/what cannot be read/g).length]).toEqual([0, 2])
})
