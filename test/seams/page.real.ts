import { expect, test } from 'vitest'
import { project } from '../support/project.ts'
import { openPage, textOf } from '../web/support.ts'
import { addNotes, EXAMPLES, example, FILES, SCRIPT, toldModel } from './support.ts'

test('the web page asks, draws views and status, and shows the same after a reload', async context => {
  const place = project(FILES)
  await addNotes(place)
  const insert = EXAMPLES.map(id => ({ id, name: `${example(id)}/${id}.mjs` }))
  place.write(`${place.home}/config.yml`, JSON.stringify([{ insert }]))
  const { page, transcript, model, click, say, submit } = await openPage(context, place, { script: SCRIPT })
  await click('Add project')
  await submit({ Folder: place.cwd })
  await click('Trust it')
  await page.getByText('What shall we do').waitFor()
  await say('Plan it')
  await page.getByLabel('minor').waitFor()
  await page.reload()
  await page.getByLabel('minor').check()
  await click('Answer')
  for (const label of ['Homebrew', 'npm']) await page.getByLabel(label).check()
  await click('Answer')
  await page.getByLabel('Your answer').fill('Otter')
  await page.keyboard.press('Enter')
  const status = page.locator('[aria-label=Status]')
  await textOf(status).toBe('calls: 2, 0 failed')
  expect(toldModel(model)).toMatch(/answered: minor\n.*answered: npm, Homebrew\n.*answered: Otter$/)
  await textOf(transcript.locator('td')).toContain('TODO <b>a|b</b>')
  expect(await transcript.getByRole('link').getAttribute('href')).toBe('https://example.com/7')
  await say('/notes buy milk')
  await textOf(transcript.locator('td')).toContain('buy milk')
  await say('!echo mine')
  await textOf(transcript).toMatch(/!echo mine\s+mine\s*$/)

  const live = await transcript.innerText()
  await page.reload()
  await textOf(transcript).toBe(live)
  await textOf(status).toBe('calls: 2, 0 failed')
})
