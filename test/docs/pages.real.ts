// Follows docs/guide.md and docs/recipes.md block by block. A block that no step here takes fails its test.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, type TestContext, test } from 'vitest'
import { startPostgres } from '../queue/support.ts'
import { finding, report } from '../review/support.ts'
import { isAlive } from '../support/pids.ts'
import { API_KEY, calls, ROOT, says, startModel } from '../support/project.ts'
import { blocksOf, type Reader, reader } from './support.ts'

const guide = blocksOf('guide.md')
const GOAL_MET = [calls('update_goal', { status: 'complete', reason: 'Done.' }), says('Done.')]

test('the guide leads from a first start with no key to a reviewed commit', async context => {
  const blocks = [...guide.values()].flat()
  const user = await reader(context, blocks, { DEEPSEEK_API_KEY: undefined })
  const { terminal } = user
  user.except('npm ci && npm link') // It needs a registry. test/install covers installing.
  user.except('npm run demo') // It may rebuild the command under other tests. test/project runs the demo.
  await user.run()
  expect(await user.run('npm test > /dev/null || echo "exit $?"')).toContain('exit 1')

  user.modelWill(says('OK.'))
  user.start()
  await terminal.shows(/Which provider[\s\S]*enter confirm/)
  terminal.type('\r')
  await terminal.shows('API key for deepseek')
  terminal.type(`\x1b[200~${API_KEY}\x1b[201~`)
  await terminal.shows('•••')
  terminal.type('\r')
  for (const question of [/Trust this folder[\s\S]*enter confirm/, /without asking\?[\s\S]*enter confirm/]) {
    await terminal.shows(question)
    terminal.type('\r')
  }
  await terminal.ready()
  await terminal.shows('workspace-write')

  user.modelWill(
    calls('read', { path: 'pages.js' }),
    calls('edit', { path: 'pages.js', old_string: 'floor', new_string: 'ceil' }),
    calls('bash', { command: 'npm test' }),
    says('It rounds up.'),
  )
  await user.type()
  await user.see()
  await terminal.shows('It rounds up.')
  await terminal.idle()
  await user.type()
  await terminal.shows(/It rounds up.[\s\S]*\+ +return Math.ceil/)
  await user.type()
  await user.finished()

  user.modelWill(...report())
  await user.run()
  await user.see()
  expect(user.lastRequest()).toContain('Math.ceil')
  expect(user.lastRequest()).not.toContain('It rounds up.')
  expect(await user.run()).toMatch(/\[last-page \w+\] Count a partly filled last page\n 1 file changed/)

  user.modelWill(says('Fixed: the last page.'))
  expect(await user.run()).toContain('Fixed: the last page.')
  expect(user.lastRequest()).toContain('Count a partly filled last page')
  expect(blocks, 'blocks that were neither run nor excepted').toEqual([])
})

const recipes: Record<string, (user: Reader, context: TestContext) => Promise<void>> = {
  async 'Review in CI'(user) {
    // As on a CI machine, nothing is stored and the folder is not trusted.
    await user.run('rm -r "$DSCODE_HOME"')
    const command = user.next()
    const results = () => JSON.parse(user.read('review.sarif')).runs[0].results
    user.modelWill(...report(finding('pages.js', 2, 'low')))
    await user.run(command)
    expect(user.lastRequest()).toContain('Math.ceil')
    expect(results()).toMatchObject([{ level: 'note' }])

    user.modelWill(...report(finding('pages.js', 2, 'high')))
    expect(await user.run(`${command} || echo "exit $?"`)).toContain('exit 4')
    expect(results()).toMatchObject([{ level: 'error' }])
  },

  async 'A nightly goal'(user) {
    const added = "test('no items need no page', () => assert.equal(pageCount(0), 0))"
    user.modelWill(calls('bash', { command: `echo "${added}" >> pages.test.js` }), ...GOAL_MET)
    const screen = await user.run()
    expect(screen).toContain('completed')
    expect(screen).toContain(`+${added}`)
    expect(await user.run()).toContain('completed')
    expect(await user.run('dscode service status && dscode automation list')).toContain('0 3 * * *')
    await user.run()
    expect(await user.run('dscode automation list')).not.toContain('nightly')
    expect(await user.run('dscode service status || echo "exit $?"')).toContain('exit 3')
  },

  async 'A local model'(user) {
    user.except('llama-server') // It needs a real model. A scripted one stands at the address that the block names.
    const local = await startModel(says('Hello from this machine.'))
    await user.run(`unset DEEPSEEK_API_KEY; MODEL_URL=${local.url}/v1`)
    expect(await user.run()).toContain('Hello from this machine.')
    expect(local.requests).toMatchObject([{ model: 'coder' }])
    expect(user.place.model.requests).toEqual([])
    // The guide sends here those who have no key, so the TUI must not ask for one.
    user.start('dscode')
    await user.terminal.ready()
  },

  async 'A dev server'(user) {
    const { terminal } = user
    user.modelWill(calls('bash', { command: 'node server.js', background: true }), says('It is running.'))
    user.start()
    await terminal.ready()
    await user.type()
    await terminal.shows('It is running.')
    await terminal.shows('5173')
    await terminal.idle()
    await user.type()
    const address = /http:\/\/(127\.0\.0\.1|localhost):\d+/
    await terminal.shows(address)
    const url = address.exec(terminal.text())?.[0] ?? ''
    const page = () => fetch(url).then(response => response.text(), String)
    const text = user.next()
    expect(await page()).toBe(text)
    await user.type()
    await expect.poll(page).not.toBe(text)
  },

  async 'A plugin'(user) {
    user.modelWill(calls('word_count', { text: 'the quick brown fox' }), says('Four.'))
    expect(await user.run()).toContain('→ word_count')
    expect(user.place.model.requests.at(-1)?.messages.at(-1)).toMatchObject({ role: 'tool', content: '4' })
    expect(readFileSync(join(ROOT, 'README.md'), 'utf8')).toContain(user.read('../word-count.mjs'))
    await user.run()
    user.modelWill(says('Hello.'))
    await user.run('dscode exec Hello')
    expect(user.lastRequest()).not.toContain('word_count')
  },

  async Workers(user, context) {
    user.except('sudo apt-get install postgresql') // It needs root and a registry. The test starts its own server.
    await user.run(`export DSCODE_QUEUE_URL=${(await startPostgres(context)).url}`)
    await user.run()
    const worker = Number(/pid (\d+)/.exec(await user.run('echo "pid $WORKER"'))?.[1])
    expect(isAlive(worker)).toBe(true)
    onTestFinished(() => void (isAlive(worker) && process.kill(worker, 'SIGKILL')))
    user.modelWill(calls('write', { path: 'README.md', content: 'Counts pages.\n' }), ...GOAL_MET)
    expect(await user.run()).toContain('completed')
    expect(user.exists('README.md')).toBe(false)
    expect(await user.run()).toContain('+Counts pages.')
    expect(user.read('README.md')).toBe('Counts pages.\n')
    await expect.poll(() => isAlive(worker)).toBe(false)
  },
}

const sections = blocksOf('recipes.md')

test('each section of the recipes that has a block is followed here', () => {
  expect([...sections.keys()]).toEqual(Object.keys(recipes))
})

test.for(Object.keys(recipes))('the recipe %s does what it says', async (name, context) => {
  const blocks = sections.get(name) ?? []
  const user = await reader(context, blocks, { GIT_PAGER: 'cat' })
  // The sample as the guide leaves it: trusted, with the fix committed on its branch.
  await user.run(guide.get('2. Make a sample repository')?.[0])
  await user.run('sed -i s/floor/ceil/ pages.js; git commit -qam Fix; dscode trust add')
  await recipes[name](user, context)
  expect(blocks, 'blocks that were neither run nor excepted').toEqual([])
})
