import { writeFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { isRunning, PATIENCE } from '../support/hosts.ts'
import { calls, project, says } from '../support/project.ts'
import { newLink } from '../support/service.ts'
import { openPage, textOf } from './support.ts'

const SLOW = { timeout: 120_000 }
const plan = (step: string) => calls('update_plan', { steps: [{ step, status: 'in_progress' }] })
const until = (file: string) => `until [ -e ${file} ]; do sleep 0.1; done`

/** A new session in a trusted folder. Its Hosts are held for `holdSeconds` after the page was last heard of. */
async function begin(context, script, holdSeconds = 90) {
  const place = project({ 'a.txt': 'one\n' })
  const [, patch] = place.patch([{ id: 'web', config: { holdSeconds } }])
  const { model } = await place.run(['service', 'start', '--patch', patch], { script })
  const app = await openPage(context, place)
  await app.click('Add project')
  await app.submit({ Folder: place.cwd })
  await app.click('Trust it')
  await app.composer.waitFor()
  const id = app.page.url().split('/').at(-1)
  const owner = () => place.query(`SELECT owner FROM sessions WHERE id = '${id}'`)[0].owner
  return {
    ...app,
    place,
    model,
    id,
    owner,
    banner: app.page.locator('.banner'),
    touch: (file: string) => writeFileSync(`${place.cwd}/${file}`, ''),
    killHost: () => process.kill(Number.parseInt(owner(), 10), 'SIGKILL'),
    shot: (name: string) => process.env.SHOTS && app.page.screenshot({ path: `${process.env.SHOTS}/${name}.png` }),
    /** It holds now, and after a reload. */
    async always(check: () => Promise<unknown>) {
      await check()
      await app.page.reload()
      await check()
    },
  }
}

test('commands, rewinds, forks and a dead Host show as they happened, also after a reload', SLOW, async context => {
  const reads = Array.from({ length: 110 }, (_, at) => ({ name: 'read', arguments: { path: 'a.txt', limit: at + 1 } }))
  const steps: ScriptStep[] = [plan('First plan'), calls('bash', { command: 'echo two > a.txt' }), says('Turn one.')]
  const app = await begin(context, steps)
  const { page, transcript, composer, place, model, say, click, pick, always } = app
  const panel = page.locator('.panel')
  const command = async (line: string, shown: string | RegExp) => {
    await say(`${line} `)
    await textOf(transcript).toMatch(shown)
  }
  await say('One')
  await textOf(transcript).toContain('Turn one.')

  await say(`!echo early-$((6*7)); ${until('never')}`)
  await always(() => textOf(page.locator('.activity')).toMatch(/!echo early[\s\S]*early-42/))
  await click('Stop')
  await textOf(transcript.locator('.command')).toMatch(/early-42\s+\[stopped\]/)

  steps.push(plan('Second plan'), { calls: reads }, says('Turn two.'))
  await say('Two')
  await textOf(transcript).toContain('Turn two.')
  await page.reload()
  await click('Goal, plan and usage')
  await textOf(panel).toContain('Second plan')
  await command('/rewind 2 conversation --yes', 'back to before turn 2')
  await textOf(panel).toContain('First plan')
  await always(() => textOf(transcript).toSatisfy(text => text.includes('Turn one.') && !text.includes('Turn two.')))
  await command('/rewind 1 files --yes', 'Restored 1 file')
  await command('/compact', /compacting|Compacted/)

  steps.push(calls('bash', { command: until('never') }))
  await say('Three')
  await textOf(transcript).toMatch(/done\s+running/)
  await say('Queued one', 'Alt+Enter')
  await textOf(page.locator('.waiting')).toContain('Queued one')
  await say('/fork ')
  await always(() =>
    textOf(transcript).toMatch(/Restored 1 file[\s\S]*done\s+stopped\s+This fork was made during a turn/),
  )
  await say('/rewind 1 ')
  await textOf(app.dialog).toMatch(/0 files would be restored\.\s+Files that were changed before this fork/)
  await pick('Cancel')
  await page.goto(`${app.origin}/#/sessions/${app.id}`)

  await say(`!echo mine; ${until('never')}`)
  await textOf(page.locator('.activity pre')).toBe('mine')
  app.killHost()
  app.touch('never')
  await always(async () => {
    await textOf(transcript).toMatch(/has ended\. !echo mine.* was cut off/)
    await textOf(page.locator('.dock')).toMatch(/Send now\s+Queued\s+Queued one/)
  })
  await click('Goal, plan and usage')
  await textOf(panel).toContain('First plan')
  await app.button('Access: workspace-write').waitFor()
  await app.shot('dead')
  const asked = model.requests.length
  await composer.fill('/')
  await page.getByRole('option').first().waitFor()
  await command('/clear', 'Cleared.')
  await textOf(panel).not.toContain('First plan')
  expect(model.requests.length).toBe(asked)
  steps.push(says('Heard at last.'))
  await click('Send now')
  await always(() =>
    textOf(transcript).toMatch(
      /\[stopped\][\s\S]*Restored 1[\s\S]*\/compact[\s\S]*was cut off[\s\S]*Cleared[\s\S]*at last/,
    ),
  )

  await place.run(['session', 'archive', app.id])
  const archived = page.getByRole('region', { name: 'Archived' })
  await always(() => archived.waitFor())
  await click('Unarchive')
  await archived.waitFor({ state: 'detached' })
})

test('a service that hangs or restarts is named, and commands outlive it', SLOW, async context => {
  const job = calls('bash', { command: `${until('finish')}; touch finished`, background: true })
  const app = await begin(context, [
    job,
    calls('bash', { command: until('never'), background: true }),
    says('Started.'),
  ])
  const { page, transcript, composer, place, banner, say } = app
  await say('Serve')
  await textOf(transcript).toContain('Started.')
  const host = app.owner()

  const { pid } = JSON.parse((await place.run(['service', 'status', '--json'])).stdout)
  onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGCONT')))
  process.kill(pid, 'SIGSTOP')
  await textOf(banner).toContain('not answering')
  process.kill(pid, 'SIGCONT')
  await banner.waitFor({ state: 'detached' })

  await say(`!echo begun; ${until('go')}; echo ran-$((6*7))`)
  await textOf(page.locator('.activity pre')).toBe('begun')
  await place.run(['service', 'stop'])
  await textOf(banner).toContain('its service has stopped')
  expect([await composer.inputValue(), await page.locator('.toast').count()]).toEqual(['', 0])
  app.touch('go')
  await say('Anyone?')
  await textOf(page.locator('.toast')).toContain('cannot be reached')
  await app.shot('stopped')

  // Signing in again, in another tab, brings this one back.
  const { url } = await newLink(place, ['--port', new URL(app.origin).port])
  const other = await page.context().newPage()
  await other.goto(url)
  await other.close()
  await textOf(transcript.locator('.command')).toMatch(/begun\s+ran-42/)
  await textOf(page.locator('.banner, .toast')).toBe('')
  expect(app.owner()).toBe(host)
  app.touch('finish')
  await textOf(transcript).toMatch(/Job 1 .* has ended/)
  expect(place.exists('finished')).toBe(true)

  const status = page.locator('.status-fields')
  await textOf(status).toBe('jobs: 1 running')
  process.kill(Number.parseInt(host, 10), 'SIGTERM')
  await textOf(transcript).toMatch(/Job 2 .* ends with the session/)
  await status.waitFor({ state: 'detached' })
})

test("a connection lost for longer than a Host is held, and a sub-agent's approval", SLOW, async context => {
  const child = [calls('bash', { command: 'touch by-child' }), says('The child is done.')]
  const parent = [
    calls('bash', { command: until('go') }),
    says('Said while away.'),
    calls('spawn_agent', { name: 'scout', task: 'Look around.' }),
  ]
  const isChild = request => !JSON.stringify(request).includes('Begin here')
  const app = await begin(context, ({ request }) => (isChild(request) ? child : parent).shift() ?? says('All done.'), 2)
  const { page, transcript, composer, place, banner, say, click } = app
  await say('/permissions ask')
  await app.button('Access: ask').waitFor()
  await say('Begin here')
  await click('Allow once')
  await textOf(transcript).toMatch(/done\s+running/)
  await composer.fill('a draft')

  // Going offline leaves open streams alone, and stopping ends them.
  await page.context().setOffline(true)
  await page.evaluate('stop()')
  await textOf(banner).toContain('cannot be reached')
  app.touch('go')
  // Only the end of the hold lets the Host go.
  await expect.poll(app.owner, PATIENCE).toBe(null)
  await page.context().setOffline(false)
  await textOf(transcript).toContain('Said while away.')
  const seen = (await transcript.innerText()).match(/Begin here|until|running|Said while away|Working|has ended/g)
  expect(seen).toEqual(['Begin here', 'until', 'Said while away'])
  expect([await composer.inputValue(), await banner.count()]).toEqual(['a draft', 0])

  await composer.press('Enter')
  await textOf(page.locator('.agent')).toMatch(/scout\s+waiting/)
  await page.getByRole('link', { name: 'scout' }).click()
  await app.always(async () => {
    await textOf(transcript).toMatch(/Look around[\s\S]*touch by-child\s+needs approval/)
    await textOf(page.getByRole('region', { name: 'Approval' })).toContain('touch by-child')
  })
  await app.shot('child')
  await click('Allow once')
  await textOf(transcript).toContain('The child is done.')
  expect(place.exists('by-child')).toBe(true)
})
