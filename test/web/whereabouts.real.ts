import { expect, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { shell } from '../rewind/support.ts'
import { calls, project, says } from '../support/project.ts'
import { newLink } from '../support/service.ts'
import { openPage, textOf } from './support.ts'

const SLOW = { timeout: 120_000 }
const FOR_EVER = 'until [ -e never ]; do sleep 0.2; done'

async function openSession(context, script) {
  const place = project({ 'a.txt': 'one\n' })
  shell(place, 'git init -q && git add . && git commit -qm first')
  await place.run(['trust', 'add', '--yes'])
  const app = await openPage(context, place, { script })
  const { page } = app
  await app.click(/^New session in/)
  await app.composer.waitFor()
  return {
    ...app,
    place,
    id: page.url().split('/')[5],
    view: page.locator('.changes'),
    toast: page.locator('.toast'),
    link: (name: string) => page.locator('.thread').getByRole('link', { name, exact: true }),
    askToDelete: () => app.click('Session actions').then(() => app.pick('Delete')),
    shot: (name: string) => process.env.SHOTS && page.screenshot({ path: `${process.env.SHOTS}/${name}.png` }),
  }
}

test('settings catch up after an outage, and with what a terminal has removed', SLOW, async context => {
  const place = project()
  const { page, origin, click, submit, dialog, model } = await openPage(context, place)
  const row = (name: string) => page.getByRole('listitem', { name, exact: true })
  await page.getByRole('link', { name: 'Connections' }).first().click()
  await click('Add connection')
  await submit({ Provider: 'custom', Name: 'My own', 'Base URL': model.url, 'Default model': 'm' })
  await textOf(dialog).toContain('The name of a connection is')

  await place.run(['service', 'stop'])
  await submit({ Name: 'own' })
  await textOf(dialog).toContain('cannot be reached')
  await place.run(['provider', 'set', 'term', '--template', 'custom', '--api-base', model.url, '--model', 'm'])
  const other = await page.context().newPage()
  await other.goto((await newLink(place, ['--port', new URL(origin).port])).url)
  await other.close()
  await textOf(dialog.getByRole('alert')).toMatch(/^The service is back/)
  await row('term').waitFor()
  await submit({})

  await row('own').getByRole('button', { name: 'Edit' }).click()
  await place.run(['provider', 'remove', 'own'])
  await submit({ 'Default model': 'm2' })
  await textOf(dialog).toContain('"own" has been removed')
  await click('Cancel')
  await row('own').waitFor({ state: 'detached' })

  // No form opens without its providers.
  await page.context().setOffline(true)
  await click('Add connection')
  await textOf(page.locator('.toast')).toContain('cannot be reached')
  expect(await dialog.count()).toBe(0)
})

test('a withdrawn comment, a killed turn and a deletion each say what becomes of your work', SLOW, async context => {
  const steps = [calls('bash', { command: `echo two >> a.txt; ${FOR_EVER}` })]
  const app = await openSession(context, steps)
  const { page, place, id, click, say, view, toast, dialog, composer, transcript, askToDelete } = app
  async function comment(text: string) {
    await click('Comment on added line 2')
    await page.keyboard.type(text)
  }
  await say('Edit')
  await click('Changes')
  await comment('Not this')
  await page.keyboard.press('Control+Enter')
  await textOf(toast).toBe('The model will get your comment at its next step.')
  await askToDelete()
  await textOf(toast).toBe('The session cannot be deleted: it is working. Stop it, or let it finish.')
  await view.locator('.changes-list').press('Escape')
  await textOf(toast).toContain('It is now in the composer')
  await click('Changes')
  expect(await composer.inputValue()).toContain('Not this')

  steps.push(calls('bash', { command: `touch begun; ${FOR_EVER}` }))
  await say('Again')
  await expect.poll(() => place.exists('begun')).toBe(true)
  await click('Changes')
  await comment('Nor this')
  await page.keyboard.press('Control+Enter')
  await textOf(toast).toContain('next step')
  process.kill(Number.parseInt(place.query('SELECT owner FROM sessions')[0].owner, 10), 'SIGKILL')
  await app.button('Take back').waitFor()
  place.write('mine.txt', 'a day of work\n')
  await page.reload()
  await textOf(view.locator('.file-head', { hasText: 'mine.txt' })).toContain('may be yours')
  expect(await view.locator('.file-head', { hasText: 'a.txt' }).innerText()).not.toContain('may be yours')
  await app.shot('killed')
  await click('Take back')
  await textOf(toast).toContain('It is now in the composer')
  await click('Put back mine.txt')
  await textOf(dialog).toMatch(/would be deleted.*This may be your own work/s)
  await click('Cancel')

  await comment('Unsent')
  await click('Changes')
  steps.push(
    calls('bash', { command: FOR_EVER, background: true }),
    says('It runs.'),
    calls('bash', { command: 'touch b' }),
  )
  await say('Start a job')
  await textOf(transcript).toContain('It runs.')
  await say('/permissions ask')
  await app.button('Access: ask').waitFor()
  await say('Touch')
  await app.button('Allow once').waitFor()
  await composer.fill('A draft')
  await click('Changes')
  await page.setViewportSize({ width: 640, height: 360 })
  const [foot, dock] = await Promise.all(['.changes-foot', '.dock'].map(part => page.locator(part).boundingBox()))
  await app.shot('small')
  expect(foot.y + foot.height).toBeLessThanOrEqual(dock.y)
  expect(dock.y + dock.height).toBeLessThanOrEqual(360)
  await click('Stop the work')
  await app.button('Stop the work').waitFor({ state: 'detached' })

  await askToDelete()
  await textOf(dialog).toMatch(/unsent draft.*1 unsent comment.*background commands/s)
  await app.shot('delete')
  await click('Delete')
  await expect.poll(() => place.query('SELECT id FROM sessions')).toEqual([])
  await expect.poll(() => page.evaluate('JSON.stringify(localStorage)')).not.toContain(id)
})

test("a parent links to its sub-agents' own changes, and each says which it lists", SLOW, async context => {
  const parent: ScriptStep[] = [calls('spawn_agent', { name: 'scout', task: 'Look.' })]
  const child: ScriptStep[] = []
  const script = ({ request }) =>
    (JSON.stringify(request).includes('Begin here') ? parent : child).shift() ?? says('Fine.')
  const app = await openSession(context, script)
  const { page, place, click, say, view, link, transcript } = app
  const turnsEnded = (count: number) =>
    expect.poll(() => place.query("SELECT seq FROM events WHERE type = 'turn.end'").length).toBe(count)
  await say('Begin here')
  await turnsEnded(2)
  parent.push(calls('spawn_agent', { name: 'apart', task: 'Write.', isolation: 'worktree' }))
  child.push(calls('bash', { command: 'echo w > w.txt' }))
  await say('Another')
  await turnsEnded(4)
  await page.getByRole('link', { name: 'scout' }).click()
  await textOf(page.locator('h1')).toBe('scout')
  child.push(calls('bash', { command: 'echo later >> a.txt' }), says('Edited.'))
  await say('Edit it')
  await textOf(transcript).toContain('Edited.')
  await click('Changes')
  await textOf(view).toMatch(/changed while its parent was idle.*\+later/s)

  await link("its parent's changes").click()
  await textOf(view.locator('h2')).toBe('Only its sub-agents have changes')
  await textOf(view).toContain('scout changed 1 file while this session was idle')
  await textOf(view).toContain('apart changed 1 file in a worktree')
  await app.shot('parent')
  await app.askToDelete()
  await textOf(app.toast).toMatch(/^The session cannot be deleted: its sub-agent apart has a worktree.*\/agents\.$/)
  await click('Dismiss')
  await link('apart').click()
  await textOf(view).toMatch(/in its own worktree.*w\.txt/s)
})
