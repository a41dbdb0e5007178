import { stripVTControlCharacters } from 'node:util'
import { expect, test } from 'vitest'
import { viewRows } from '../../plugins/tui/views/view.ts'
import { editor } from '../acp/support.ts'
import { calls, project } from '../support/project.ts'
import { desk, KEYS, READY } from '../tui/support.ts'
import { addNotes, FILES, PATCHES, SCRIPT, toldModel } from './support.ts'

test('the TUI asks, draws views and status, and shows the same after it is opened again', async context => {
  const place = await desk(context, SCRIPT, FILES)
  await addNotes(place)
  const first = place.open(['--trust', ...PATCHES, 'Plan it'], { rows: 50 })
  await first.shows(new RegExp(`Which kind of release[\\s\\S]*${READY}`))
  first.hangUp()
  await first.exited
  expect((await place.run(['session', 'list'])).stdout).toContain('waiting')

  const second = place.open(['--continue'], { rows: 50 })
  await second.shows(new RegExp(`2\\. minor[\\s\\S]*${READY}`))
  second.type('2')
  await second.shows('› 2. minor')
  second.type('\r')
  await second.shows(/\[ \] npm[\s\S]*space toggle/)
  second.type(`3${KEYS.down} `)
  await second.shows(/\[ \] npm\n.*\[x\] Docker\n.*\[x\] Homebrew/)
  second.type('\r')
  await second.shows(new RegExp(`── What is its name[\\s\\S]*${READY}`))
  second.type('Otter\r')
  await second.shows('calls: 2, 0 failed')
  expect(toldModel(place.model)).toMatch(/answered: minor\n.*answered: Docker, Homebrew\n.*answered: Otter$/)
  await second.enter('/notes buy milk')
  await second.shows(/No\. +Note\n +1 +buy milk/)
  await second.enter('/doctor')
  await second.shows(/notes\s+(Status: )?ok/)
  await second.idle()
  const live = second.text()
  expect(live).toMatch(/\? Which kind of release\? · minor[\s\S]*Line +Text\n +2 +TODO <b>a\|b<\/b>/)
  second.hangUp()
  await second.exited

  const third = place.open(['--continue', ...PATCHES], { rows: 50 })
  await third.shows(/notes\s+(Status: )?ok[\s\S]*calls: 2/)
  expect(third.text()).toBe(live)
})

test('an editor with only buttons chooses, and a text goes unasked; loading shows the same', async () => {
  const place = project(FILES)
  await addNotes(place)
  const acp = await editor(place, { script: SCRIPT, args: ['--trust', '--cwd', place.cwd, ...PATCHES] })
  const { sessionId } = await acp.open()
  acp.answers.push('major', '[ ] npm', '[ ] Docker', '[x] npm', 'Done')
  await acp.prompt(sessionId, 'Plan it')
  expect(toldModel(acp.model)).toMatch(/answered: major\n.*answered: Docker\n.*unattended: $/)
  await acp.prompt(sessionId, '/notes a *b*')
  expect(acp.said()).toContain('| No. | Note |\n| --- | --- |\n| 1 | a \\*b\\* |')
  const views = () => JSON.stringify(acp.of('tool_call_update').findLast(({ content }) => content?.length === 3))
  expect(views()).toContain(String.raw`| 2 | TODO \\<b\\>a\\|b\\</b\\> |`)
  expect(views()).toContain('(<https://example.com/7>)')
  const field = { id: 'status:calls', options: [{ name: 'calls: 2, 0 failed' }] }
  expect(acp.of('config_option_update').at(-1).configOptions.at(-1)).toMatchObject(field)

  const live = [acp.said(), views()]
  acp.updates.length = 0
  expect((await acp.load(sessionId)).configOptions.at(-1)).toMatchObject(field)
  expect([acp.said(), views()]).toEqual(live)
})

test('an editor with forms gets one for each kind, and an answer that does not fit dismisses it', async () => {
  const place = project(FILES)
  const forms = ['huge', ['npm'], 'Otter']
  const acp = await editor(place, { script: SCRIPT, args: ['--trust', '--cwd', place.cwd, ...PATCHES], forms })
  await acp.prompt((await acp.open()).sessionId, 'Plan it')
  expect(acp.questions.map(({ requestedSchema }) => requestedSchema.properties.answer)).toMatchObject([
    { type: 'string', oneOf: [{ const: 'patch' }, { const: 'minor' }, { const: 'major' }] },
    { type: 'array', items: { anyOf: [{ const: 'npm' }, {}, {}] } },
    { type: 'string' },
  ])
  expect(toldModel(acp.model)).toMatch(/dismissed: patch\n.*answered: npm\n.*answered: Otter$/)
})

test('a table that is too wide for the terminal loses nothing', () => {
  const view = [{ type: 'table', columns: ['Name', 'Finding'], rows: [['a', 'one two three four five six']] }]
  const drawn = width => viewRows(view, width).map(stripVTControlCharacters)
  expect(drawn(40)).toEqual(['  Name  Finding', '  a     one two three four five six'])
  expect(drawn(26)).toEqual(['  Name: a', '  Finding: one two three', '  four five six'])
})

test('an editor without forms leaves a text to the client that led to it, and a dead Host ends the question', async context => {
  const place = await desk(context, [calls('plan_release', {})])
  const acp = await editor(place, { model: place.model, args: ['--trust', '--cwd', place.cwd, ...PATCHES] })
  const { sessionId } = await acp.open()
  acp.answers.push('patch', 'Done')
  const tui = place.open(['--resume', sessionId, 'Plan it'])
  await expect.poll(acp.said).toContain('Answer this in the TUI')
  await tui.shows(/── What is its name/)
  process.kill(place.hostPids()[0], 'SIGKILL')
  await tui.shows('What is its name? · Stopped')
})
