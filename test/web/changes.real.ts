import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { bash, conversation, NO_SNAPSHOTS, shell, storedText, treeAt } from '../rewind/support.ts'
import { calls, project, says } from '../support/project.ts'
import { openPage, textOf } from './support.ts'

const SLOW = { timeout: 120_000 }
const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('')
const ODD = '<b>"ü" --yes\n.txt'

async function openChanges(context, place, id: string, script: ScriptStep[] = []) {
  const app = await openPage(context, place, { script })
  const show = (sessionId: string) => app.page.goto(`${app.origin}/#/sessions/${sessionId}/changes`)
  await app.button('Add project').first().waitFor()
  await show(id)
  const file = (name: string | RegExp) =>
    app.page.locator('.changed-file').filter({ has: app.page.getByRole('heading', { name }) })
  return { ...app, show, file, view: app.page.locator('.changes'), field: app.page.locator('.comment textarea') }
}

test('every kind of change shows with no Host, and goes back to its very bytes and returns', SLOW, async context => {
  const place = project({
    'a.txt': 'one\ntwo\n',
    'dos.txt': 'x\r\ny\r\n',
    'ends.txt': 'x\r\n',
    'gone.txt': 'bye\n',
    'old.txt': numbered(20),
    'grows.txt': 'small\n',
    'image.bin': '\0a',
    'run.sh': 'true\n',
  })
  shell(place, 'git init -q && git add . && git commit -qm first')
  const original = treeAt(place.cwd)
  const session = conversation(place)
  await session.say('Change', [
    calls('read', { path: 'a.txt' }),
    calls('edit', { path: 'a.txt', old_string: 'two', new_string: '2' }),
    calls('write', { path: ODD, content: '<img src=x>\n' }),
    ...bash(
      `printf 'x\\r\\nz\\r\\n' > dos.txt; echo x > ends.txt; rm gone.txt; printf '\\0b' > image.bin; chmod +x run.sh
       echo raw > $'raw\\xff'; seq 3000 > long.txt; head -c 10000001 /dev/zero | tee grows.txt > huge.dat`,
    ),
  ])
  await session.say('Move', bash('mkdir sub; mv old.txt sub/new.txt; echo more >> sub/new.txt'))
  const { id } = session.state
  const { page, view, file, click, dialog, button, model, say, transcript } = await openChanges(context, place, id, [
    says('Noted.'),
  ])

  await textOf(view.locator('h2')).toBe('12 files changed')
  await textOf(file('a.txt')).toMatch(/1\s+one\s+2\s+-two\s+2\s+\+2/)
  await textOf(file('dos.txt')).toMatch(/-y\s+2\s+\+z$/)
  await textOf(file('ends.txt')).toMatch(/-x␍\s+1\s+\+x$/)
  await textOf(file('gone.txt')).toMatch(/deleted.*-bye/s)
  await textOf(file('old.txt → sub/new.txt')).toMatch(/renamed.*21\s+\+more/s)
  await textOf(file('image.bin')).toContain('binary')
  await textOf(file('run.sh')).toContain('plain file → executable')
  await textOf(file(/--yes/)).toMatch(/<b>"ü" --yes\\n.txt.*new.*\+<img src=x>/s)
  for (const name of ['grows.txt', 'huge.dat']) await textOf(file(name)).toBe(`${name}\ntoo large`)
  await click('long.txt')
  await textOf(file('long.txt')).toMatch(/\+400\s+Show more of the 3000 lines/)
  expect(place.query('SELECT owner FROM sessions')).toEqual([{ owner: null }])

  const putBack = async (name: string | RegExp) => {
    await file(name).getByText('Put back').click()
    await click('Put it back')
    await file(name).waitFor({ state: 'detached' })
  }
  for (const name of ['dos.txt', 'gone.txt', 'new.txt', 'image.bin', /--yes/, /raw/]) await putBack(name)
  shell(place, `test ! -e $'raw\\xff'`)
  const now = treeAt(place.cwd)
  for (const name of ['dos.txt', 'gone.txt', 'old.txt', 'image.bin', 'sub', ODD]) expect(now[name]).toBe(original[name])
  expect(place.read('ends.txt')).toBe('x\n')

  // The user's own edit is asked about, and can be had back after a reload and another file's going back.
  place.write('a.txt', 'one\n2\nmine\n')
  await click('Put back a.txt')
  await textOf(dialog).toMatch(/You or another session have changed it too.*-mine/s)
  await click('Cancel')
  expect(place.read('a.txt')).toContain('mine')
  await putBack('a.txt')
  expect(place.read('a.txt')).toBe('one\ntwo\n')
  await putBack('ends.txt')
  await page.reload()
  await click('Undo putting back a.txt')
  await click('Bring it back')
  await button('Undo putting back a.txt').waitFor({ state: 'detached' })
  expect([place.read('a.txt'), place.read('ends.txt')]).toEqual(['one\n2\nmine\n', 'x\r\n'])

  // What cannot be kept is not replaced.
  place.write('long.txt', Buffer.alloc(10_000_001))
  await click('Put back long.txt')
  await textOf(page.locator('.toast')).toContain('no copy can be kept')
  expect(readFileSync(join(place.cwd, 'long.txt')).length).toBe(10_000_001)

  await click('Changes')
  await textOf(transcript).toContain('"dos.txt" is as it was before this session.')
  await say('Go on')
  await textOf(transcript).toContain('Noted.')
  expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(/The user put these files back[^"]*dos\.txt/)
})

test('comments by keyboard at 380 px outlast reloads, failures and a running turn', SLOW, async context => {
  const place = project({
    'a.txt': numbered(3),
    '../dscode-home/config.yml': JSON.stringify([{ id: 'permissions', config: { denyRead: ['*.key'] } }]),
  })
  const session = conversation(place)
  await session.say('Change', bash('sed -i "s/line 2/@a.txt second/" a.txt'))
  const { id } = session.state
  const steps = bash('sed -i "1i top" a.txt; echo b > b.txt; until [ -e go ]; do sleep 0.1; done; rm go b.txt')
  const { page, view, file, field, click, button, model, origin } = await openChanges(context, place, id, steps)
  await page.setViewportSize({ width: 380, height: 640 })
  const keys = async (...names: string[]) => {
    for (const name of names) await page.keyboard.press(name)
  }

  await button('Comment on line 1').waitFor()
  await button('Put back a.txt').focus()
  await keys('Tab', 'ArrowDown', 'Enter')
  await page.keyboard.type('Why remove it?')
  await keys('Escape', 'ArrowDown', 'Enter')
  await page.keyboard.type('Say "2nd".')
  await page.reload()
  await button('Comment on line 1').waitFor()
  const typed = () => field.evaluateAll(fields => fields.map(({ value }) => value))
  expect(await typed()).toEqual(['Why remove it?', 'Say "2nd".'])
  expect(await view.evaluate(({ firstChild }) => firstChild.scrollWidth - firstChild.clientWidth)).toBe(0)

  // The message arrives, but its reply does not.
  await page.route('**/changes.comment', route => route.fetch().then(() => route.abort()), { times: 1 })
  await click('Send 2 comments')
  await page.locator('.toast').waitFor()
  expect(await typed()).toHaveLength(2)
  await button('Send 2 comments').press('Enter')
  await expect.poll(typed).toEqual([])

  // The running turn shows. A file that the session may not read is neither shown nor copied.
  await textOf(file('b.txt')).toContain('+b')
  await textOf(view).toContain('The latest turn is unfinished')
  expect(JSON.stringify(model.requests[0].messages.at(-1).content)).toContain(
    JSON.stringify('On "a.txt", removed line 2 (as numbered before this session):\n> line 2\nWhy remove it?').slice(
      1,
      -1,
    ),
  )
  await click('Put back a.txt')
  await textOf(page.locator('.toast')).toContain('The session is working')
  await file('b.txt').getByRole('button', { name: 'Comment on added line 1' }).click()
  await page.keyboard.type('Orphan')
  await click('Comment on added line 3')
  await page.keyboard.type('Still ')
  place.write('my.key', 'not for snapshots')
  place.write('a.txt', `first\n${place.read('a.txt')}`)
  await page.getByLabel('Your comment on a.txt, line 4').waitFor()
  await page.keyboard.type('typing')
  expect(storedText(place)).not.toContain('not for snapshots')
  place.write('go', '')
  await textOf(view.locator('h2')).toBe('1 file changed')
  await textOf(view).toMatch(/b\.txt, line 1\s+b/)
  expect(await typed()).toEqual(['Orphan', 'Still typing'])

  // Another tab has them too, and loses only the one that is sent.
  const other = await page.context().newPage()
  await other.goto(`${origin}/#/sessions/${id}/changes`)
  steps.push(says('Fine.'))
  await other.locator('.lines textarea').press('Control+Enter')
  await expect.poll(() => other.locator('.comment').count()).toBe(1)
  await other.close()
  await expect.poll(typed).toEqual(['Orphan'])
  const messages = () =>
    place.events(id).flatMap(({ type, data }) => (type === 'user' ? data.content.map(({ text }) => text) : []))
  await expect
    .poll(messages)
    .toEqual([
      'Change',
      expect.stringMatching(/On "a.txt", line 2:\n> @a.txt second\nSay "2nd"\./),
      'On "a.txt", line 4:\n> @a.txt second\nStill typing',
    ])
  await click('Discard')
  await page.locator('dialog').getByRole('button', { name: 'Discard' }).click()
  await expect.poll(typed).toEqual([])
})

test('hundreds of files load a few at a time, and missing snapshots are explained', SLOW, async context => {
  const place = project()
  const many = conversation(place)
  await many.say('Make', bash('for n in $(seq 600); do seq $n $((n + 9)) > f$n.txt; done'))
  const unrecorded = conversation(place, place.patch([NO_SNAPSHOTS]))
  await unrecorded.say('Write', [calls('write', { path: 'unseen.txt', content: 'x' }), says('Done.')])
  const { page, view, file, show, click, pick } = await openChanges(context, place, many.state.id)

  await textOf(view.locator('h2')).toBe('600 files changed')
  await expect.poll(() => page.locator('.lines').count()).toBe(12)
  expect(await page.locator('.changed-file').count()).toBe(100)
  await page.getByLabel('Filter the files').fill('F599')
  await textOf(file('f599.txt')).toContain('+608')

  await click('Session actions')
  await pick('Fork')
  await textOf(page.locator('h1')).toContain('(fork)')
  await click('Changes')
  await textOf(view).toMatch(/No changes to show.*A fork has no snapshots/s)
  await show(unrecorded.state.id)
  await textOf(view).toMatch(/Snapshots were off, or do not cover them:\s+unseen.txt/)

  rmSync(place.cwd, { recursive: true })
  await show(many.state.id)
  await expect.poll(() => page.locator('.lines').count()).toBe(12)
  rmSync(join(place.home, 'snapshots'), { recursive: true })
  await page.reload()
  await textOf(view).toContain('their snapshots are gone')
  expect(existsSync(place.cwd)).toBe(false)
})

test('with the rewind row off, the view says so', SLOW, async context => {
  const place = project({ '../dscode-home/config.yml': JSON.stringify([NO_SNAPSHOTS]) })
  const session = conversation(place)
  await session.say('Hello')
  const { view } = await openChanges(context, place, session.state.id)
  await textOf(view).toMatch(/Snapshots are off.*Turn on the "rewind" row/s)
})
