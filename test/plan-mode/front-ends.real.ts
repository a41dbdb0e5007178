import { chmodSync } from 'node:fs'
import { expect, test } from 'vitest'
import { editor } from '../acp/support.ts'
import { calls, project, says } from '../support/project.ts'
import { desk, KEYS, READY } from '../tui/support.ts'
import { openPage } from '../web/support.ts'

const SHIFT_TAB = '\x1b[Z'
const write = calls('write', { path: 'done.txt', content: 'yes' })
const lastMessages = (model, count: number) => JSON.stringify(model.requests.at(-1).messages.slice(-count))
const QUESTIONS = calls('ask_user', {
  questions: [
    { question: 'Which database?', header: 'DB', options: [{ label: 'SQLite', description: 'One file' }, 'Postgres'] },
    { question: 'Which tests?', options: ['unit', 'browser'], multiSelect: true },
    { question: 'What is its name?' },
  ],
})

test('in the TUI a plan is sent back, edited and approved, while a job goes on writing', async context => {
  const job = 'while :; do echo x >> ticks; sleep 0.05; done'
  const grows = 'a=$(wc -l < ticks); until [ "$(wc -l < ticks)" -gt "$a" ]; do sleep 0.05; done; echo grew; touch no'
  const long = Array.from({ length: 40 }, (_, step) => `${step + 1}. Step number ${step + 1}.`).join('\n')
  const script = [
    calls('bash', { command: job, background: true }),
    says('Serving.'),
    calls('bash', { command: grows }),
  ]
  const d = await desk(context, [...script, says(long), says('1. Short.'), write, says('All done.')])
  chmodSync(d.write('../edit.sh', '#!/bin/sh\necho "2. Added by hand." >> "$1"\n'), 0o755)
  const tui = d.open(['--trust'], { env: { EDITOR: `${d.root}/edit.sh` } })
  await tui.ready()
  await tui.enter('serve')
  await tui.shows(/Serving\..*jobs: 1 running/s)
  await tui.idle()
  tui.type(SHIFT_TAB)
  await tui.shows('plan mode: nothing changes')
  await tui.enter('plan it')
  await tui.shows(new RegExp(`Step number 40.*Carry out this plan\\?.*${READY}`, 's'))
  expect(lastMessages(d.model, 1)).toMatch(/grew.*Read-only file system/)
  tui.type(KEYS.pageUp.repeat(3))
  await tui.shows('1. Step number 1.')
  tui.type('3')
  await tui.shows('› 3.')
  tui.type('\r')
  await tui.shows(/What should change\?.*enter confirm/s)
  tui.type('make it short')
  await tui.shows('› make it short')
  tui.type('\r')
  await tui.shows(new RegExp(`Short\\..*Carry out this plan\\?.*${READY}`, 's'))
  expect(d.sent().at(-1)).toContain('make it short')
  tui.type('2')
  await tui.shows('› 2. Edit')
  tui.type('\r')
  await tui.shows(new RegExp(`the edited plan\\?.*Added by hand.*${READY}`, 's'))
  expect(d.exists('done.txt')).toBe(false)
  tui.type('\r')
  await tui.shows('All done.')
  await tui.hides('plan mode:')

  expect([d.read('done.txt'), d.exists('no')]).toEqual(['yes', false])
  expect(lastMessages(d.model, 5)).toMatch(/edited your plan.*Added by hand.*approved the plan/)
  expect(tui.text()).toContain('jobs: 1 running')
  for (const [at, request] of d.model.requests.slice(1).entries()) {
    const before = d.model.requests[at]
    expect({ ...request, messages: request.messages.slice(0, before.messages.length) }).toEqual(before)
  }
})

test('--plan is kept with the session, a typed message sends the plan back, and Esc approves nothing', async context => {
  const child = calls('spawn_agent', { name: 'kid', task: 'Write it.' })
  const script = ({ request }) => {
    const text = JSON.stringify(request.messages)
    if (text.includes('You are the sub-agent')) return text.includes('Denied') ? says('Refused.') : write
    return text.includes('spawn_agent') ? says(text.includes('rather not') ? 'Plan B.' : 'Plan A.') : child
  }
  const d = await desk(context, script)
  const tui = d.open(['--trust', '--plan', 'go'])
  await tui.shows(new RegExp(`Carry out this plan\\?.*${READY}`, 's'))
  tui.type('1st, rather not')
  await tui.shows('› 1st, rather not')
  tui.type('\r')
  await tui.shows(new RegExp(`Plan B\\..*Carry out this plan\\?.*${READY}`, 's'))
  tui.type(KEYS.escape)
  await tui.shows('Dismissed')
  await tui.idle()
  tui.type('\x04')
  await tui.exited
  await d.open(['--continue']).shows('plan mode: nothing changes')
  expect(JSON.stringify(d.model.requests)).toContain('Denied: Plan mode is on')
  expect(d.exists('done.txt')).toBe(false)
})

test('a plan that exec left waiting is not approved by opening it, and one cut short says to repeat the flag', async context => {
  const d = await desk(context, [write, says('Because.')])
  const cut = await d.run(['exec', '--plan', '--max-steps', '1', 'plan it'], {
    script: [calls('glob', { pattern: '*' })],
  })
  expect(cut.stderr).toContain('There is no plan yet. To go on planning, repeat the flag')
  await d.run(['exec', '--plan', '--max-steps', '9', '--continue', 'go on'], { script: [says('1. Write it.')] })
  const tui = d.open(['--trust', '--continue'])
  await tui.ready()
  await tui.enter('why step 1?')
  await tui.shows(new RegExp(`not approved yet.*${READY}`, 's'))
  tui.type(KEYS.escape)
  await tui.shows(/Because\..*Carry out this plan\?/s)
  expect(lastMessages(d.model, 1)).toContain('Denied: Plan mode is on')
  expect(d.exists('done.txt')).toBe(false)
})

test('--plan fails where nothing would enforce it', async () => {
  const here = project()
  const off = await here.turn([write], ['--plan', ...here.patch([{ id: 'plan-mode', disabled: true }])])
  expect([off.code, off.result.error]).toEqual([1, expect.stringContaining('"plan-mode", which is off')])
  const script = [calls('bash', { command: 'touch no' }), says('Plan.')]
  const unconfined = await here.turn(script, ['--plan', '--sandbox', 'external'])
  expect(unconfined.toolResults[0].output).toMatch(/^Denied: In plan mode a command runs only in a sandbox/)
  expect((await here.run(['loop', '--plan', 'go'])).stderr).toContain('A loop cannot plan')
})

test('ask_user takes a choice, several choices with words of the user’s own, and a text', async context => {
  const d = await desk(context, [QUESTIONS, says('Thanks.')])
  const tui = d.open(['--trust', 'ask me'])
  const answer = async (title: string, keys: string, typed = '') => {
    await tui.shows(new RegExp(`── ${title}.*${READY}`, 's'))
    tui.type(typed)
    if (typed) await tui.shows(`› ${typed}`)
    for (const key of keys) tui.type(key)
  }
  await answer('Which database\\? \\(1 of 3\\).*SQLite +One file', '2')
  await tui.shows('› 2. Postgres')
  tui.type('\r')
  await answer('Which tests.*\\[ \\] unit', '13')
  await tui.shows('[x] Something else')
  tui.type('\r')
  await tui.hides('[x] unit')
  await answer('Which tests', '\r', 'fuzz')
  await answer('What is its name', '\r', '五')
  await tui.shows('Thanks.')
  expect(d.model.requests[1].messages.at(-1).content).toBe(
    'Which database?\nAnswer: Postgres\n\nWhich tests?\nAnswer: unit; fuzz\n\nWhat is its name?\nAnswer: 五',
  )
})

test('an editor answers questions, and edits and approves a plan', async () => {
  const here = project()
  const forms = ['SQLite', ['unit'], 'shop', 'Edit the plan', '1. Mine.', 'Approve, and start the work']
  const acp = await editor(here, { script: [QUESTIONS, says('1. Yours.'), write, says('Done.')], forms })
  await here.run(['trust', 'add', '--yes'])
  const { sessionId } = await acp.open()
  expect(await acp.prompt(sessionId, '/plan build it')).toBe('end_turn')
  expect(acp.questions[4].requestedSchema.properties.answer.default).toBe('1. Yours.')
  expect(lastMessages(acp.model, 5)).toContain('1. Mine.')
  expect(here.read('done.txt')).toBe('yes')
})

test('the web page plans, attaches by @, and notifies a user who is elsewhere', async context => {
  const here = project({ 'a.txt': 'one\ntwo\nthree\n' })
  await here.run(['trust', 'add', '--yes'])
  const web = await openPage(context, here, { script: [says('1. Yours.'), write, says('All done.')] })
  const { page } = web
  await page.context().grantPermissions(['notifications'], { origin: web.origin })
  await page.locator('aside').getByRole('button', { name: 'New session', exact: true }).click()
  await web.click('Plan')
  await page.getByText('plan mode: nothing changes').waitFor()
  await page.evaluate(`
    window.told = []
    document.hasFocus = () => false
    window.Notification = class extends Notification { constructor(...args) { super(...args); told.push(args[0]) } }`)
  await web.composer.fill('change @a.txt:2-2 and @b.txt')
  await web.composer.press('Enter')
  await page.getByText('@b.txt matches no file').waitFor()
  await expect.poll(() => page.evaluate('told')).toContain('dscode is waiting for you')
  await page.getByLabel('Edit the plan').check()
  await web.click('Answer')
  await page.locator('[aria-label=Question] textarea').fill('1. Mine.')
  await web.click('Answer')
  await page.getByLabel('Approve, and start the work').check()
  await web.click('Answer')
  await expect.poll(() => page.evaluate('told')).toContain('dscode has finished')
  expect(JSON.stringify(web.model.requests[0].messages)).toContain('a.txt:2-2\\">\\ntwo\\n</file>')
  expect(lastMessages(web.model, 5)).toContain('1. Mine.')
  expect(here.read('done.txt')).toBe('yes')
})
