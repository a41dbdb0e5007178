import { randomBytes } from 'node:crypto'
import type { Page } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { isRunning } from '../support/hosts.ts'
import { calls, project, says } from '../support/project.ts'
import { newLink } from '../support/service.ts'
import { openPage, textOf } from './support.ts'

const SLOW = { timeout: 180_000 }
const GIF = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')

const draftIn = (page: Page) =>
  expect.poll(async () => [
    await page.locator('[aria-label=Message]').inputValue(),
    ...(await page.locator('.attachments button').allInnerTexts()),
  ])

async function begin(context) {
  const place = project({ 'a.txt': 'one\n' })
  const steps: ScriptStep[] = []
  const app = await openPage(context, place, { script: () => steps.shift() ?? says('Noted.') })
  await app.click('New session')
  await app.click('Trust it')
  await textOf(app.transcript).toContain('What shall we do')
  async function attach(files: Record<string, string | Buffer>) {
    for (const [name, bytes] of Object.entries(files)) place.write(`../uploads/${name}`, bytes)
    const names = Object.keys(files)
    await app.page.locator('[type=file]').setInputFiles(names.map(name => `${place.root}/uploads/${name}`))
    await app.button(`Remove ${names.at(-1)}`).waitFor()
  }
  return { ...app, place, steps, attach }
}

test('a lost reply loses no message, and doubles none', SLOW, async context => {
  const { page, place, origin, model, steps, composer, transcript, attach, say, click } = await begin(context)
  const address = page.url()
  const sent = () => textOf(transcript.locator('.user .plain'))
  async function hangService() {
    const { pid } = JSON.parse((await place.run(['service', 'status', '--json'])).stdout)
    onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGCONT')))
    process.kill(pid, 'SIGSTOP')
    return pid
  }
  async function leaveDuring(method: string, act: () => Promise<void>) {
    await Promise.all([page.waitForRequest(`**/${method}`), act()])
    await page.goto('about:blank')
  }

  // It never arrives.
  await attach({ 'first.txt': 'First file' })
  await composer.press('Enter')
  await textOf(page.locator('.toast')).toContain('Write a message to go with')
  const hung = await hangService()
  await leaveDuring('session.send', () => say('Precious'))
  process.kill(hung, 'SIGKILL')
  await expect.poll(() => isRunning(hung)).toBe(false)
  const { url } = await newLink(place, ['--port', new URL(origin).port], { env: { DEEPSEEK_BASE_URL: model.url } })
  await page.goto(url)
  await page.goto(address)
  await draftIn(page).toEqual(['Precious', 'first.txt'])

  // It arrives, but the page can learn nothing of that. Only the very same message counts as sent again.
  await page.route('**/session.fates', route => route.abort())
  await page.route('**/session.send', route => route.fetch().then(() => route.abort()))
  async function sendUnheard() {
    await Promise.all([page.waitForEvent('requestfailed', r => r.url().endsWith('.send')), composer.press('Enter')])
    await expect.poll(() => composer.inputValue()).toBe('Precious')
  }
  await sendUnheard()
  await page.reload()
  await draftIn(page).toEqual(['Precious', 'first.txt'])
  await sendUnheard()
  await click('Remove first.txt')
  await attach({ 'second.txt': 'Second file' })
  await sendUnheard()
  await textOf(transcript).toContain('second.txt')
  await sent().toBe('Precious\nPrecious')
  await composer.fill('Precious\nTyped since')
  await page.unrouteAll()
  await page.reload()
  await draftIn(page).toEqual(['Typed since'])

  // The page has gone by the time that Stop takes effect.
  await textOf(page.locator('.activity')).toBe('')
  steps.push({ text: 'Thinking it over', end: 'stall' })
  await composer.press('Enter')
  await textOf(transcript).toContain('Thinking it over')
  await attach({ 'dot.gif': GIF })
  for (const text of ['Queued one', 'Queued two']) {
    await say(text, 'Alt+Enter')
    await textOf(page.locator('.waiting')).toContain(text)
  }
  const paused = await hangService()
  await leaveDuring('session.stop', () => click('Stop'))
  process.kill(paused, 'SIGCONT')
  await page.goto(address)
  await draftIn(page).toEqual(['Queued one\nQueued two', 'dot.gif'])
  await click(/^Access/)
  await page.getByRole('menuitem', { name: /^ask/ }).click()
  await page.getByRole('button', { name: 'Access: ask' }).waitFor()
  await page.reload()
  await draftIn(page).toEqual(['Queued one\nQueued two', 'dot.gif'])

  place.write('seen.gif', GIF)
  steps.push(
    calls('read', { path: 'seen.gif' }),
    calls('write', { path: 'new.txt', content: 'New' }),
    says('As you wish.'),
  )
  await composer.press('Enter')
  await expect.poll(() => transcript.getByAltText('dot.gif').getAttribute('src')).toContain(GIF.toString('base64'))
  await transcript.getByRole('button', { name: /^read/ }).click()
  await transcript.getByAltText('What the tool returned').click()
  await click('Close')
  await page.getByLabel('Why you deny it').fill('Not that name')
  await page.reload()
  await click('Deny')
  await textOf(transcript).toContain('As you wish.')
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('Not that name')
  expect(await page.evaluate('Object.keys(localStorage).join()')).not.toContain('draft:')
})

test('large images: the limit for a message, a reload, and a closer look', SLOW, async context => {
  const { page, steps, transcript, dialog, attach, say, click } = await begin(context)
  const image = () => Buffer.concat([GIF, randomBytes(3_600_000)])

  await attach(Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map(n => [`${n}.gif`, image()])))
  await say('Six')
  await textOf(page.locator('.toast')).toContain('too large together: 25.3 MB, where a message may have 23 MB')
  await click('Remove 7.gif')
  steps.push(says('Seen six.'), says('Seen eight.'))
  await say('Six')
  await textOf(transcript).toContain('Seen six.')
  const last = image()
  await attach({ '7.gif': image(), '8.gif': last })
  await say('Two more')
  await textOf(transcript).toContain('Seen eight.')

  await page.reload()
  await textOf(transcript).toContain('Seen eight.')
  await transcript.getByAltText('8.gif').click()
  const shown = await dialog.getByAltText('8.gif').getAttribute('src')
  expect(shown === `data:image/gif;base64,${last.toString('base64')}`).toBe(true)
  expect(await page.locator('.banner').count()).toBe(0)
})
