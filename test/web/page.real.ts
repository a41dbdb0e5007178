import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { fillerFlags } from '../../scripts/bench/long-session.ts'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { calls, project, ROOT, says } from '../support/project.ts'
import { completes } from '../support/service.ts'
import { desk } from '../tui/support.ts'
import { openPage, textOf, WIDE } from './support.ts'

const SLOW = { timeout: 180_000 }
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)
const MARKUP = [
  '**Bold** &amp; <img src=x onerror="document.title=1"> ![chart](https://images.test/a.png) [run](javascript:void(0))',
  '<script>document.title=1</script>',
  '```html\n<b class="x">a && b</b>\n```',
].join('\n\n')

const sent = model => JSON.stringify(model.requests.at(-1).messages)

test('a session, from adding its project to deleting it', SLOW, async context => {
  const place = project({ 'a.txt': 'one\n-- two\n' })
  const steps: ScriptStep[] = []
  const app = await openPage(context, place, { script: steps })
  const { page, transcript, composer, dialog, model, click, pick, say, submit, button } = app

  await click('Add project')
  await submit({ Folder: `${place.cwd}/nowhere` })
  await textOf(dialog).toContain('There is no folder at')
  await submit({ Folder: place.cwd })
  await click('Trust it')

  // Pickers, the first by keyboard alone.
  await button(/^Access: workspace-write/).press('Enter')
  await dialog.waitFor()
  await page.setViewportSize({ width: 400, height: 600 })
  await expect.poll(() => dialog.boundingBox()).toSatisfy(({ x, width }) => x + width <= 400)
  await page.setViewportSize(WIDE)
  await page.keyboard.press('ArrowUp')
  await page.keyboard.press('Enter')
  await button('Access: ask').waitFor()
  await textOf(page.locator(':focus')).toBe('ask')
  for (const [picker, choice] of [
    [/^Effort/, 'low'],
    [/^Context cap/, '128K'],
    [/^Model/, /pro/],
    [/^Skills/, 'security-review'],
  ] as const) {
    await click(picker)
    await pick(choice)
  }
  await textOf(page.locator('.pickers')).toMatch(/pro\s+low\s+128K context\s+ask\s+Plan\s+Preset\s+security-review/)

  // A file that cannot be attached loses nothing.
  const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: 'application/octet-stream' })
  const files = [
    file('notes.md', Buffer.from('\ufeffnaïve notes')),
    file('dot.png', PNG),
    file('a.bin', Buffer.of(0, 1)),
  ]
  await page.locator('[type=file]').setInputFiles(files)
  await button('Remove a.bin').waitFor()
  await say('Change it')
  await textOf(page.locator('.toast')).toContain('a.bin cannot be attached')
  await click('Remove a.bin')
  steps.push(
    { reasoning: 'Pondering.', ...calls('read', { path: 'a.txt' }) },
    calls('edit', { path: 'a.txt', old_string: '-- two', new_string: '++ 2\u202e' }),
    calls('bash', { command: 'touch refused' }),
    says(MARKUP),
  )
  await composer.press('Enter')
  const approval = page.getByRole('region', { name: 'Approval' })
  await textOf(approval).toMatch(/--- two[\s\S]*\+\+\+ 2\\u\{202e\}/)
  expect(model.requests[0].model).toMatch(/pro/)
  expect(sent(model)).toContain('<file path=\\"notes.md\\">\\nnaïve notes')
  await textOf(transcript).toContain('notes.md')
  await expect.poll(() => transcript.locator('.user img').evaluate(image => image.naturalWidth)).toBe(1)
  await click('Allow once')
  await textOf(approval).toContain('touch refused')
  await page.getByLabel('Why you deny it').fill('Not now')
  await click('Deny')

  await textOf(transcript.locator('.hljs-string')).toBe('"x"')
  await textOf(transcript.locator('.code pre')).toBe('<b class="x">a && b</b>')
  await textOf(transcript).toContain('Bold & <img src=x onerror="document.title=1"> [image: chart] run')
  expect(await transcript.locator('.answer img, script, [href^=javascript]').count()).toBe(0)
  expect([place.read('a.txt'), place.exists('refused')]).toEqual(['one\n++ 2\u202e\n', false])
  expect(sent(model)).toContain('Not now')

  for (const [level, shown] of [
    ['Verbose', [true, true]],
    ['Summary', [false, false]],
    ['Normal', [false, true]],
  ] as const) {
    await click(/^Level of detail/)
    await pick(level)
    await textOf(transcript).toSatisfy(text =>
      ['Pondering', 'a.txt'].every((word, at) => text.includes(word) === shown[at]),
    )
  }

  // Half a reply survives a reload. Stop hands back what was waiting, and Retry goes on.
  steps.push({ text: 'Half a rep', end: 'stall' }, says('The rest.'))
  await say('Go on')
  await textOf(transcript).toContain('Half a rep')
  await say('Later', 'Alt+Enter')
  await textOf(page.locator('.waiting')).toMatch(/Queued\s+Later/)
  await composer.fill('a draft')
  await page.reload()
  await textOf(transcript).toSatisfy(text => text.split('Half a rep').length === 2)
  await click('Stop')
  await expect.poll(() => composer.inputValue()).toBe('Later\na draft')
  await click('Retry')
  await textOf(transcript).toContain('The rest.')

  // A Host that dies is reported, and the next message starts another.
  steps.push(calls('bash', { command: 'touch never' }), says('Back again.'))
  await say('Once more')
  await textOf(approval).toContain('touch never')
  process.kill(Number.parseInt(place.query('SELECT owner FROM sessions')[0].owner, 10), 'SIGKILL')
  await textOf(transcript).toMatch(/touch never\s+stopped\s+The process that ran this session has ended/)
  await say('Still there?')
  await textOf(transcript).toContain('Back again.')

  await say('!echo mine-$((6*7))')
  await textOf(transcript).toContain('mine-42')
  await composer.fill('/rew')
  await page.getByRole('option').waitFor()
  await composer.press('Tab')
  await composer.press('Enter')
  await pick('Turn 1')
  await pick('Rewind the conversation and the files')
  await expect.poll(() => composer.inputValue()).toContain('Change it')
  await textOf(transcript).not.toContain('The rest.')
  expect(place.read('a.txt')).toBe('one\n-- two\n')

  steps.push({ text: 'Pursuing', end: 'stall' }, completes, completes)
  await click('Goal, plan and usage')
  await click('Set a goal')
  await submit({ 'What must be true at the end': 'All is well', 'Test command': 'touch tested' })
  await textOf(transcript).toContain('Pursuing')
  await click('Stop')
  await click('Resume')
  await textOf(page.getByRole('region', { name: 'Goal', exact: true })).toContain('complete')
  expect(place.exists('tested')).toBe(true)

  const list = page.getByRole('navigation', { name: 'Sessions' })
  const act = (name: string) => click('Session actions').then(() => pick(name))
  await act('Rename')
  await submit({ Title: 'Zebra work' })
  await textOf(list).toContain('Zebra work')
  await page.keyboard.press('Control+k')
  await page.keyboard.type('giraffe')
  await textOf(list).toBe('No session matches.')
  await page.getByLabel('Search sessions').fill('zebra')
  await textOf(list).toContain('Zebra work')
  await act('Archive')
  await page.getByLabel('Search sessions').fill('')
  await textOf(list).not.toContain('Zebra')
  await click('Show archived sessions')
  await textOf(list).toContain('Zebra work')
  await act('Delete')
  await click('Delete')
  await expect.poll(() => place.query('SELECT id FROM sessions')).toEqual([])
})

test("a terminal's session is watched, steered and approved, across a lost connection", SLOW, async context => {
  const child = [calls('bash', { command: 'touch by-child' }), says('The child is done.')]
  const parent = [
    calls('bash', { command: 'touch first' }),
    calls('bash', { command: 'touch second' }),
    { text: 'Said while away.', ...calls('spawn_agent', { name: 'scout', task: 'Look around.' }) },
  ]
  const isChild = request =>
    request.messages.some(({ role, content }) => role === 'user' && /Look around\.$/m.test(content)) &&
    !JSON.stringify(request).includes('Begin here')
  const place = await desk(context, ({ request }) => (isChild(request) ? child : parent).shift() ?? says('All done.'))
  const terminal = place.open(['--trust', '--permission', 'ask', 'Begin here'])
  const { page, transcript, click, say } = await openPage(context, place)
  const approval = page.getByRole('region', { name: 'Approval' })

  await page
    .getByRole('link', { name: /Begin here\s*Waiting/ })
    .first()
    .click()
  await textOf(approval).toContain('touch first')
  await say('Mind the docs')
  await terminal.shows('Mind the docs')
  await click('Allow once')
  await textOf(approval).toContain('touch second')
  expect(sent(place.model)).toContain('Mind the docs')

  // Going offline leaves open streams alone, and stopping ends them.
  await page.context().setOffline(true)
  await page.evaluate('stop()')
  await textOf(page.getByRole('alert')).toContain('cannot be reached')
  await terminal.shows(/touch second[\s\S]*enter confirm/)
  terminal.type('y')
  await terminal.shows('Said while away.')
  expect(await transcript.innerText()).not.toContain('Said while away.')
  await page.context().setOffline(false)
  await textOf(approval).toContain('Allow bash for scout?')
  const seen = (await transcript.innerText()).match(/Begin here|Mind the docs|touch \w+|Said while away/g)
  expect(seen).toEqual(['Begin here', 'touch first', 'Mind the docs', 'touch second', 'Said while away'])

  await page.getByRole('link', { name: 'scout' }).click()
  await textOf(transcript).toMatch(/Look around[\s\S]*touch by-child/)
  await page.getByRole('link', { name: /Back to its parent/ }).click()
  await click('Allow once')
  await approval.waitFor({ state: 'detached' })
  await page.close()
  await expect.poll(() => sent(place.model)).toContain('The child is done.')
})

test('a long session opens at its end, and the settings pages change what the commands see', SLOW, async context => {
  const place = project({
    '../tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies up.\n---\nPut things **away**.\n',
    '../hello.mjs': 'export default { setup() {} }',
  })
  await place.turn([says('Done.')], fillerFlags(place.root, 5000))
  const app = await openPage(context, place, { script: completes })
  await app.page.setViewportSize({ width: 400, height: 700 })
  const { page, transcript, dialog, click, pick, submit } = app
  const listed = async (command: string) => (await place.run([command, 'list', '--json'])).stdout
  const row = (name: string) => page.getByRole('listitem', { name, exact: true })
  async function visit(name: string) {
    expect(
      await page.evaluate("[...document.querySelectorAll('main, .page')].every(each => each.scrollWidth <= 400)"),
    ).toBe(true)
    await click('Show the sidebar')
    await page.getByRole('link', { name }).click()
  }

  await page.getByRole('link', { name: /Do the task/ }).click()
  await textOf(transcript).toContain('Message 5000')
  const numbers = async () => [...(await transcript.innerText()).matchAll(/Message (\d+)/g)].map(([, n]) => Number(n))
  const [first] = await numbers()
  expect(first).toBeGreaterThan(4500)
  await transcript.evaluate(element => element.scrollTo(0, 0))
  await expect.poll(async () => (await numbers())[0]).toBeLessThan(first)
  expect((await numbers()).every((n, at, all) => n === all[0] + at)).toBe(true)
  expect((await page.getByText(`Message ${first}`).boundingBox())?.y).toSatisfy(y => y > 0 && y < 300)
  expect(place.query('SELECT owner FROM sessions')).toEqual([{ owner: null }])

  const devtools = await page.context().newCDPSession(page)
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors')
  expect(installabilityErrors).toEqual([])

  const bodies: Promise<string>[] = []
  page.on('response', response => response.url().includes('/api/connection.') && bodies.push(response.text()))
  await visit('Connections')
  await row('deepseek').waitFor()
  await click('Add connection')
  await submit({ Provider: 'deepseek', Name: 'second', 'API key': 'sk-never-read-back', 'Base URL': app.model.url })
  await textOf(row('second')).toContain('key stored')
  expect(readFileSync(`${place.home}/credentials.json`, 'utf8')).toContain('sk-never-read-back')
  expect((await Promise.all(bodies)).join()).toSatisfy(text => text.includes('second') && !text.includes('read-back'))

  await visit('Skills')
  await click('Import')
  await submit({ Folder: `${place.root}/tidy` })
  await click('Actions for tidy')
  await pick('Read it')
  await textOf(dialog).toContain('Put things away.')
  await page.keyboard.press('Escape')
  await row('tidy').getByRole('switch').click()
  await row('tidy').getByRole('switch', { checked: false }).waitFor()

  await visit('Plugins')
  await click('Add plugin')
  await submit({ Source: `${place.root}/hello.mjs` })
  await row('hello').waitFor()
  expect(await listed('plugin')).toContain('hello')
  await click('Actions for hello')
  await pick('Remove')
  await click('Remove')
  await row('hello').waitFor({ state: 'detached' })

  await visit('MCP servers')
  await click('Add')
  const server = `${ROOT}/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js`
  await submit({ Name: 'disk', Command: `"${process.execPath}" '${server}' .` })
  await click('Test')
  await textOf(row('disk')).toContain('read_file')

  await visit('Automations')
  await click('New automation')
  await submit({ Name: 'nightly', Prompt: 'Tidy up.', 'Cron expression': 'often' })
  await textOf(dialog.getByRole('alert')).toContain('often')
  await submit({ Schedule: 'interval', 'Minutes between runs': '90' })
  await click('Actions for nightly')
  await pick('Edit')
  await submit({ Prompt: 'Tidy up twice.' })
  await textOf(row('nightly')).toMatch(/twice[\s\S]*every 90 minutes/)
  await click('Run now')
  await textOf(page.getByRole('listitem')).toContain('completed')
  await page.getByRole('link', { name: 'Open session' }).click()
  await textOf(transcript).toMatch(/Tidy up twice[\s\S]*update_goal/)
})
