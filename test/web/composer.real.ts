import type { Locator, Page } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { calls, project, says } from '../support/project.ts'
import { newLink } from '../support/service.ts'
import { openPage, textOf, WIDE } from './support.ts'

const SLOW = { timeout: 180_000 }
const GIF = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')

const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: 'application/octet-stream' })
const lines = (count: number, word = 'Line') => Array.from({ length: count }, (_, n) => `${word} ${n}`).join('\n')
const draftIn = (page: Page) =>
  expect.poll(async () => [
    await page.locator('[aria-label=Message]').inputValue(),
    ...(await page.locator('.attachments button').allInnerTexts()),
  ])
/** Nothing covers or clips its middle. */
const isSeen = (locator: Locator) =>
  locator.evaluate(element => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return element.contains(element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2))
  })

test('a draft and its files are never lost', SLOW, async context => {
  const place = project({
    'src/main.ts': 'export {}',
    'my notes.txt': 'Noted.',
    '.gitignore': 'src/made.ts',
    'src/made.ts': '',
  })
  place.write('../other/a.txt', '')
  await place.run(['exec', 'Elsewhere'], { script: says('Done.'), cwd: `${place.root}/other` })
  const steps: ScriptStep[] = []
  const { page, origin, composer, transcript, dialog, model, click, pick, say } = await openPage(context, place, {
    script: steps,
  })
  const list = page.getByRole('navigation', { name: 'Sessions' })

  // It starts where the command was run, though only another folder is a project so far.
  await textOf(list).toContain('Elsewhere')
  await page.reload()
  await click('New session')
  await textOf(dialog).toContain(place.cwd)
  await click('Trust it')
  await textOf(transcript).toContain('What shall we do in workspace?')
  const address = page.url()

  await composer.pressSequentially('See @sma')
  await textOf(page.getByRole('option')).toMatch(/^@src\/main\.ts\s*$/)
  await composer.press('Enter')
  await composer.pressSequentially('too')
  for (const _ of 'too') await composer.press('ArrowLeft')
  await composer.pressSequentially('@note')
  await textOf(page.getByRole('option')).toMatch(/^@"my notes\.txt"\s*$/)
  await composer.press('Tab')
  const files = [
    file('big.png', Buffer.alloc(3_750_001)),
    file('中.md', Buffer.from('naïve\n中文')),
    file('dot.gif', GIF),
  ]
  await page.locator('[type=file]').setInputFiles(files)
  await textOf(page.locator('.toast')).toContain('big.png is over 3.75 MB')
  const draft = ['See @src/main.ts @"my notes.txt" too', '中.md', 'dot.gif']
  await draftIn(page).toEqual(draft)

  // The unused session outlives its Host, as it must after a while on another page.
  await list.getByRole('link', { name: /Elsewhere/ }).click()
  await draftIn(page).toEqual([''])
  await place.run(['service', 'stop'])
  await expect.poll(() => place.query('SELECT id FROM sessions WHERE owner IS NOT NULL')).toEqual([])
  const { url } = await newLink(place, ['--port', new URL(origin).port], { env: { DEEPSEEK_BASE_URL: model.url } })
  await page.goto(url)
  await list.getByRole('link', { name: /New session\s*Draft/ }).click()
  await draftIn(page).toEqual(draft)

  const second = await page.context().newPage()
  onTestFinished(() => second.close())
  await second.goto(address)
  await draftIn(second).toEqual(draft)
  for (const name of ['中.md', 'dot.gif']) await second.getByLabel(`Remove ${name}`).click()
  steps.push({ text: 'Thinking it over', end: 'stall' })
  await second.getByLabel('Message').fill('From the second tab')
  await second.keyboard.press('Enter')
  await textOf(second.getByLabel('Transcript')).toContain('Thinking it over')
  await second.close()
  await page.reload()
  await draftIn(page).toEqual(draft)

  // Esc works from anywhere, and what @ attached does not come back as a file.
  await textOf(transcript).toContain('Thinking it over')
  await composer.press('Alt+Enter')
  await textOf(page.locator('.waiting')).toContain('See @src')
  await draftIn(page).toEqual([''])
  await transcript.press('Escape')
  await draftIn(page).toEqual(draft)

  for (const answer of ['First reading.', 'Second reading.']) {
    steps.push(says(answer))
    await composer.press('Enter')
    await textOf(transcript).toContain(answer)
    const sent = JSON.stringify(model.requests.at(-1).messages)
    expect(sent.match(/(?<=<file path=\\")[^\\]+/g)).toEqual(['src/main.ts', 'my notes.txt', '中.md'])
    expect(sent).toContain('中.md\\">\\nnaïve\\n中文\\n</file>')
    await page.reload()
    await draftIn(page).toEqual([''])
    await textOf(page.locator('.activity')).toBe('')
    await say('/rewind last conversation --yes')
    await draftIn(page).toEqual(draft)
  }

  // A draft as release 0.1.0 stored it.
  const [{ id }] = place.query(`SELECT id FROM sessions WHERE workspace LIKE '%other'`)
  await page.evaluate(`localStorage.setItem('draft:${id}', 'An old draft')`)
  await list.getByRole('link', { name: /Elsewhere/ }).click()
  await draftIn(page).toEqual(['An old draft'])
  await click('Session actions')
  await pick('Delete')
  await click('Delete')
  await expect.poll(() => page.evaluate('Object.keys(localStorage).join()')).not.toContain(id)
})

test('the keyboard, small windows, scrolling, search and long texts', SLOW, async context => {
  const place = project({
    '.agents/skills/wordy/SKILL.md': `---\nname: wordy\ndescription: ${'Says much. '.repeat(60)}The end.\n---\nHi`,
  })
  const steps: ScriptStep[] = []
  const { page, composer, transcript, model, click, pick, say, submit, button } = await openPage(context, place, {
    script: steps,
  })
  const approval = page.getByRole('region', { name: 'Approval' })
  const list = page.getByRole('navigation', { name: 'Sessions' })
  await click('New session')
  await click('Trust it')

  steps.push(
    says(
      `${lines(60)}\n\n5&euro; &#38;amp; &nope; \`&euro;\` [x](https://a.test/?a&amp;b) 这是**“重点”**内容，**注意：**这里`,
    ),
  )
  await composer.fill('it costs 5 $')
  await page.getByRole('option').first().waitFor()
  await composer.press('Enter')
  await textOf(transcript).toContain('5€ &amp; &nope; &euro; x 这是“重点”内容，注意：这里')
  await textOf(transcript.locator('.user')).toBe('it costs 5 $')
  await textOf(transcript.locator('strong')).toBe('“重点”\n注意：')
  expect(await transcript.getByRole('link').getAttribute('href')).toBe('https://a.test/?a&b')

  async function scrollUp() {
    await transcript.evaluate(element => element.scrollTo(0, 0))
    await button('Go to the end').waitFor()
  }
  await scrollUp()
  await click('Session actions')
  await pick('Show changes')
  await expect.poll(() => isSeen(transcript.locator('.command'))).toBe(true)
  await click(/^Access/)
  await pick(/^ask/)
  await button('Access: ask').waitFor()
  await scrollUp()
  steps.push(calls('write', { path: 'new.txt', content: lines(80, 'Added') }), says('As you wish.'))
  await say('Write it')
  await approval.waitFor()
  await button('Go to the end').waitFor({ state: 'detached' })

  // Whenever Allow can be seen, so can some of what it allows.
  await composer.fill(lines(40))
  for (const [width, height] of [
    [1280, 620],
    [380, 600],
    [640, 360],
  ]) {
    await page.setViewportSize({ width, height })
    await button('Allow once').scrollIntoViewIfNeeded()
    const seen = await Promise.all((await approval.getByText(/^\+Added (\d|7\d)$/).all()).map(isSeen))
    expect(seen.filter(Boolean).length, `${width} x ${height}`).toBeGreaterThan(1)
    expect(await isSeen(button('Allow once'))).toBe(true)
  }

  // The drawer holds the focus, gives it back, and hides no error. The Esc that closes it stops nothing.
  await click('Show the sidebar')
  expect((await list.boundingBox())?.height).toBeGreaterThan(130)
  await page.setViewportSize({ width: 380, height: 600 })
  for (let stops = 0; stops < 20; stops++) {
    await page.keyboard.press('Tab')
    expect(await page.locator('main :focus').count()).toBe(0)
  }
  await click('Notifications')
  await expect.poll(() => isSeen(page.locator('.toast'))).toBe(true)
  await click('Theme')
  await page.keyboard.press('Escape')
  await expect.poll(() => page.locator(':focus').getAttribute('aria-label')).toBe('Theme')
  await page.keyboard.press('Escape')
  await expect.poll(() => page.locator(':focus').getAttribute('aria-label')).toBe('Show the sidebar')

  await page.setViewportSize(WIDE)
  await page.getByLabel('Why you deny it').fill('Too long')
  await page.keyboard.press('Escape')
  await page.keyboard.press('Enter')
  await textOf(transcript).toContain('As you wish.')
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Too long')

  await click('Session actions')
  await pick('Rename')
  await submit({ Title: 'Zebra' })
  await click('Session actions')
  await pick('Archive')
  await textOf(list).not.toContain('Zebra')
  await list.locator('summary').click()
  await page.getByLabel('Search sessions').fill('zebra')
  await textOf(list).toMatch(/Zebra\s+Archived/)
  await page.getByLabel('Search sessions').fill('')
  await list.locator('details:not([open])').waitFor()

  await page.getByRole('link', { name: 'Skills' }).click()
  const row = page.getByRole('listitem', { name: 'wordy' })
  const height = async () => (await row.boundingBox())?.height ?? 0
  const folded = await height()
  await row.getByRole('button', { name: 'More' }).click()
  await expect.poll(height).toBeGreaterThan(folded + 40)
})
