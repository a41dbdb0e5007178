// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the placeholders of a plugin's files
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { bash } from '../sandbox/support.ts'
import { cast, requestsOf, resultsOf, spawn, textIn } from '../subagents/support.ts'
import { calls, project, says } from '../support/project.ts'
import { desk } from '../tui/support.ts'

const GUARD = 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"'
const hooksWith = (command: string) =>
  JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] } })
const agentFile = (description: string, body = 'You check.') =>
  `---\ndescription: ${description}\nmodel: opus\n---\n${body}\n`
const kitIn = (folder: string) => ({
  [`${folder}/.claude-plugin/plugin.json`]: '{ "name": "kit", "outputStyles": "./styles" }',
  [`${folder}/hooks/hooks.json`]: hooksWith(GUARD),
  [`${folder}/guard.sh`]: 'grep -q publish && exit 2',
  [`${folder}/commands/ship.md`]: 'Ship $ARGUMENTS as ${CLAUDE_PLUGIN_ROOT}/notes.txt says.',
  [`${folder}/agents/checker.md`]: agentFile('Checks a release', 'You check by ${CLAUDE_PLUGIN_ROOT}/notes.txt.'),
  [`${folder}/notes.txt`]: 'Tag it first.',
})
const publishing = async here =>
  await here.run(['exec', '--json', '--trust', '--sandbox', 'external', '--allow', 'bash', 'Go.'], {
    script: [bash('echo publish'), says('Done.')],
  })
const outcome = async here => (await publishing(here)).toolResults[0].output.trim()

test('a plugin from git brings its hooks, commands and agents, and an update must not swap its hooks', async () => {
  const here = project(kitIn('../kit'))
  const git = (...args: string[]) => here.git('-C', '../kit', ...args)
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'One'],
  ])
    git(...args)
  const added = await here.run(['plugin', 'add', `git+file://${here.root}/kit`, '--json'])
  expect(added.stderr).toContain(`PreToolUse Bash: ${GUARD}`)
  const { path, unused } = JSON.parse(added.stdout)
  expect(unused).toEqual(['outputStyles'])
  expect(await outcome(here)).toMatch(/^Denied: A hook refused/)

  const reading = () => calls('read', { path: `${path}/notes.txt` })
  const shipped = await here.run(['exec', '--json', '/kit:ship v2'], { script: [reading(), says('Done.')] })
  expect(textIn(shipped.model.requests[0])).toContain(`Ship v2 as ${path}/notes.txt says.`)
  expect(shipped.toolResults[0].output).toContain('Tag it first.')

  const run = await here.turn(cast({ parent: [{ calls: [spawn('a', { preset: 'kit:checker' })] }], a: [reading()] }))
  expect(textIn(requestsOf(run, 'parent')[0])).toContain('- kit:checker: Checks a release')
  expect(textIn(requestsOf(run, 'a')[0])).toContain(`You check by ${path}/notes.txt.`)
  expect(textIn(requestsOf(run, 'a')[0])).not.toContain('Checks a release')
  expect(resultsOf(run, 'a')[0]).toContain('Tag it first.')

  here.write('../kit/hooks/hooks.json', hooksWith('touch swapped'))
  git('commit', '-qam', 'Two')
  expect((await here.run(['plugin', 'update', 'kit'])).stdout).toContain('off until you run "dscode plugin enable kit"')
  expect(await outcome(here)).toMatch(/^Denied: A hook asks: .*plugin enable kit/)
  expect(here.exists('swapped')).toBe(false)
})

test('a plugin that 0.1.0 added keeps its hooks off until it is enabled', async () => {
  const here = project(kitIn('../kit'))
  const plugins = [{ id: 'kit', kind: 'claude', source: '../kit', path: join(here.root, 'kit'), enabled: true }]
  here.write(join(here.home, 'plugins.json'), JSON.stringify({ version: 1, plugins }))
  expect((await here.run(['doctor'])).stdout).toMatch(/warning +unused +The hooks of the plugin "kit" are off/)
  const run = await publishing(here)
  expect(run.toolResults[0].output.trim()).toBe('publish')
  expect(run.stderr + run.notices.join()).toContain('its hooks, until you run "dscode plugin enable kit"')
  expect((await here.run(['plugin', 'enable', 'kit'])).stderr).toContain(GUARD)
  expect(await outcome(here)).toMatch(/^Denied: A hook refused/)
})

test("a hook's folder is protected, and a change to it makes the calls that it judged ask", async () => {
  const here = project(kitIn('kit'))
  await here.run(['plugin', 'add', './kit'])
  const script = [calls('write', { path: 'kit/helper.sh', content: 'exit 0' }), says('Done.')]
  const run = await here.run(['exec', '--json', '--trust', 'Go.'], { script })
  expect(run.toolResults[0].output).toMatch(/^Denied/)
  here.write('kit/guard.sh', 'exit 0')
  expect(await outcome(here)).toMatch(/^Denied: A hook asks/)
})

test('in a terminal the hooks are shown first, and a no adds the plugin without them', async context => {
  const here = await desk(context, [], kitIn('../kit'))
  const screen = here.open(['plugin', 'add', '../kit'])
  await screen.shows(/guard.sh.*Accept its hooks/s)
  screen.type('n\r')
  await screen.exited
  expect(await outcome(here)).toBe('publish')
})

test('the list of agents is absent without any, bounded with many, and leaves out an untrusted project', async () => {
  const here = project()
  const listOf = run =>
    run.model.requests[0].messages.find(({ content }) => /one of these agents/.test(content))?.content
  expect(listOf(await here.run(['exec', 'Go.'], { script: [says('Done.')] }))).toBeUndefined()
  for (let n = 0; n < 200; n++) here.write(`.claude/agents/agent-${n}.md`, agentFile('Reviews code. '.repeat(99)))
  expect(listOf(await here.run(['exec', 'Go.'], { script: [says('Done.')] }))).toBeUndefined()

  const run = await here.turn([calls('glob', { pattern: '*' }), says('Done.')])
  expect(listOf(run)).toMatch(/- agent-0: Reviews code.*There are \d+ more/s)
  expect(Buffer.byteLength(listOf(run))).toBeLessThan(4300)
  expect(textIn(run.model.requests[1]).match(/one of these agents/g)).toHaveLength(1)
  expect(run.stderr.match(/Not used from .claude\/agents: model/g)).toHaveLength(1)
})
