import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says } from '../support/project.ts'
import { desk, gate, KEYS, READY } from './support.ts'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
const [LOSE_FOCUS, GAIN_FOCUS] = ['\x1b[O', '\x1b[I']
const configure = (d, rows: object[]) => d.write(`${d.home}/config.yml`, JSON.stringify(rows))

test('a user who is elsewhere is called back, one who is here is not, and the title follows the work', async context => {
  const [first, second] = [gate(), gate()]
  const escalated = calls('bash', { command: 'true', escalate: true })
  const d = await desk(context, [
    () => first.opened.then(() => says('One.')),
    () => second.opened.then(() => escalated),
    says('Two.'),
  ])
  const tui = d.open()
  const heard = []
  tui.emulator.onBell(() => heard.push('bell'))
  tui.emulator.parser.registerOscHandler(9, text => heard.push(text) > 0)
  await tui.ready()
  expect(tui.emulator.modes.sendFocusMode).toBe(true)
  tui.type(GAIN_FOCUS)
  await tui.enter('first task')
  await tui.until(() => tui.state.title === 'Working: first task · dscode')
  first.open()
  await tui.until(() => tui.state.title === 'first task · dscode')
  expect(heard).toEqual([])

  tui.type(LOSE_FOCUS)
  await tui.enter('second')
  second.open()
  await tui.shows(READY)
  expect(tui.state.title).toBe('Waiting for you: first task · dscode')
  tui.type('y')
  await tui.until(() => heard.length >= 4)
  expect(heard).toEqual([
    'bell',
    'dscode: bash needs your approval (first task)',
    'bell',
    'dscode: Finished (first task)',
  ])
  tui.type('\x04')
  await tui.exited
  expect(tui.emulator.modes.sendFocusMode).toBe(false)
  expect(tui.state.bytes).toContain('\x1b[23;2t')
})

test('Ctrl+B makes a job of a command, past its time limit, and /jobs reads and stops it', async context => {
  const command = 'echo before; until [ -e go ]; do sleep 0.05; done; sleep 5; echo after; touch printed; sleep 600'
  const script = [
    calls('bash', { command, timeout: 5 }),
    says('Moved on.'),
    calls('job', { action: 'read', id: 1 }),
    says('Read.'),
  ]
  const d = await desk(context, script)
  const tui = d.open(['--trust', 'run it'])
  await tui.shows(/│ before/)
  tui.type('\x02')
  await tui.shows(/Moved on\..*jobs: 1 running/s)
  expect(d.model.requests[1].messages.at(-1).content).toMatch(
    /^before\n\[The user sent this to the background, .* job 1/,
  )
  d.write('go', '')
  await expect.poll(() => d.exists('printed'), { timeout: 30_000 }).toBe(true)
  await tui.enter('/jobs')
  await tui.shows(/1: echo before.*running/)
  tui.type('1')
  await tui.shows(/after\n.*Stop it/s)
  tui.type('2')
  await tui.shows(/the user\s+stopped\s+it/)
  await tui.hides('jobs: 1 running')
  await tui.enter('read it')
  await tui.shows('Read.')
  expect(d.model.requests[3].messages.at(-1).content).toBe('after\n[job 1: stopped by the user]')
})

test('a dragged file and the clipboard’s image are attached', async context => {
  requireProgram(context, 'which', ['Xvfb'])
  requireProgram(context, 'xclip', ['-version'])
  const screen = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => void screen.kill())
  const DISPLAY = `:${String((await once(screen.stdout, 'data'))[0]).trim()}`
  const d = await desk(context, [says('Seen.')], { 'my notes.txt': 'NOTES', 'shot.png': PNG })
  configure(d, [{ id: 'models', config: { connections: { deepseek: { models: { seer: { images: true } } } } } }])
  const tui = d.open(['--trust', '--model', 'seer'], { env: { DISPLAY }, columns: 200 })
  await tui.ready()
  tui.type('\x16')
  await tui.shows('The clipboard holds no image')
  const env = { PATH: process.env.PATH, DISPLAY }
  spawnSync('xclip', ['-selection', 'clipboard', '-target', 'image/png', `${d.cwd}/shot.png`], { env, stdio: 'ignore' })
  tui.type(`see\x1b[200~'${d.cwd}/my notes.txt' \x1b[201~\x16`)
  await tui.shows(/› see @".*my notes.txt" @.*clipboard\/\w+\.png/)
  tui.type('\r')
  await tui.shows(/attached .*my notes.txt, image.*Seen/s)
  expect(d.sent().at(-1)).toMatch(new RegExp(`NOTES.*${PNG.toString('base64')}`))
})

test('Ctrl+R finds a message of another session, Esc Esc rewinds, and /context and /export show the conversation', async context => {
  const d = await desk(context, [calls('write', { path: 'a.txt', content: 'new\n' }), says('**Written.**')])
  await d.run(['exec', 'mend the parser\nand its tests'], { script: [says('Old.')] })
  await d.run(['exec', 'something else'], { script: [says('Old.')] })
  const tui = d.open()
  await tui.ready()
  tui.type('\x12')
  await tui.shows('Search your earlier messages')
  tui.type('tests')
  await tui.hides('something else')
  tui.type('\r')
  await tui.shows('─\n› mend the parser\n  and its tests')
  tui.type('\r')
  await tui.shows('Written.')
  await tui.idle()
  await tui.enter('/context 8k')
  await tui.shows(/\[█+▓+[▒░=]*·+\]\n +█ tool definitions: [\d,]+\n +▓ system prompt/)
  await tui.enter('/export')
  await tui.shows('Saved the conversation')
  const exported = d.read(readdirSync(d.cwd).find(name => name.endsWith('.md')))
  expect(exported).toMatch(/## You\n\n```text\nmend the parser\n.*- write a\.txt.*\+new\n.*\*\*Written\.\*\*/s)
  await tui.enter('/export a.txt')
  await tui.shows(/exists\s+already/)
  tui.type('\x03')
  await tui.shows('Ask anything')
  tui.type(KEYS.escape)
  await tui.shows('Press esc again to rewind')
  tui.type(KEYS.escape)
  await tui.shows(/Go back to before which turn\?.*Turn 1: mend the parser/s)
})

test('keys can be rebound, and a status line comes from the user’s command', async context => {
  const d = await desk(context, [says('Sent.')])
  const command = `printf '\\033[31m%s\\n' "$(grep -o '"display_name":"[^"]*"') $(ls | wc -l) files"; echo second line`
  const keys = { send: 'ctrl+s', newLine: 'enter', plan: 'F2' }
  configure(d, [
    { id: 'tui', config: { keys } },
    { id: 'status', config: { command } },
  ])
  const tui = d.open()
  await tui.shows(/\n"display_name":"deepseek[\w-]*" 0 files$/)
  tui.type('one')
  await tui.shows('› one')
  tui.type('\r')
  await tui.shows('› one\n\n─')
  d.write('a.txt', '')
  tui.type('two\x13')
  await tui.shows(/Sent\..* 1 files$/s)
  expect(d.sent().at(-1)).toBe('"one\\ntwo"')
  tui.type('\x1bOQ')
  await tui.shows('plan mode: nothing changes')

  configure(d, [{ id: 'tui', config: { keys: { search: 'r' } } }])
  await d.open().shows(/keys\.search.*must\s+be\s+a\s+key\s+such\s+as/s)
})

test('/init shows its draft for approval, even under full access', async context => {
  const d = await desk(context, [
    calls('write', { path: 'AGENTS.md', content: 'Test with `make check`.\n' }),
    says('Saved.'),
  ])
  const tui = d.open(['--trust', '--permission', 'danger-full-access'])
  await tui.ready()
  await tui.enter('/init')
  await tui.shows(new RegExp(`make check.*${READY}`, 's'))
  expect(d.exists('AGENTS.md')).toBe(false)
  tui.type('y')
  await tui.shows('Saved.')
  expect(d.read('AGENTS.md')).toContain('make check')
})

test('--append-system-prompt ends the system prompt, holds on a resume, and can be changed there', async () => {
  const here = project()
  const systemOf = async (args: string[]) =>
    (await here.turn([says('Done.')], args)).model.requests[0].messages[0].content
  const first = await systemOf(['--append-system-prompt', 'Answer in French.'])
  expect(first).toMatch(/^You are dscode.*\n\nAnswer in French\.$/s)
  expect(await systemOf(['--continue'])).toBe(first)
  expect(await systemOf(['--continue', '--append-system-prompt', 'Be brief.'])).toBe(
    first.replace('Answer in French', 'Be brief'),
  )
})
