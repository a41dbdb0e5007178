import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calls, ROOT, says } from '../support/project.ts'
import { desk, gate, KEYS } from './support.ts'

test('the composer takes pastes, wide characters, files, history, $EDITOR and shell commands', async context => {
  const files = {
    'src/my notes.txt': 'NOTE-TEXT',
    '.gitignore': 'ignored*',
    'ignored-notes.txt': 'HIDDEN',
    'big.txt': 'x'.repeat(200_000),
    'shot.png': readFileSync(join(ROOT, 'docs/tui.png')),
  }
  const { open, model, sent, write } = await desk(context, ({ index }) => says(`Reply ${index}.`), files)
  const editor = write('../editor.sh', 'printf " and more\\r\\n" >> "$1"')
  const tui = open(['--trust'], { env: { EDITOR: `sh ${editor}` } })
  tui.type('early')
  await tui.shows('─\n› early')

  tui.type(`\x03你好${KEYS.left}`)
  const { active } = tui.emulator.buffer
  await tui.until(screen => screen.includes('› 你好') && active.cursorX === 4, 'the cursor on the second character')
  expect(active.getLine(active.cursorY)?.translateToString(true)).toContain('你好')
  tui.type('\x03')
  await tui.ready()

  const lines = Array.from({ length: 50 }, (_, index) => `pasted\t${index} @.gitignore`)
  for (const [index, [before, after]] of [
    ['\x1b[200~', '\x1b[201~'],
    ['', ''],
  ].entries()) {
    const text = `${before}${lines.join('\r')}${after}`
    for (const piece of text.match(/[\s\S]{1,300}/g) ?? []) {
      tui.type(piece)
      await new Promise(setImmediate)
    }
    await tui.shows('[paste #1 +50 lines]')
    expect(model.requests).toHaveLength(index)
    tui.type('\r')
    await tui.shows(`Reply ${index}.`)
    expect(sent().at(-1)).toBe(JSON.stringify(lines.join('\n')))
    expect(tui.text()).toContain('… 45 more lines')
  }

  tui.type('看@')
  await tui.shows('big.txt')
  tui.type('ntes')
  await tui.until(screen => screen.includes('src/my notes.txt') && !screen.includes('big.txt'))
  expect(tui.text()).not.toContain('ignored-notes')
  tui.type('\t')
  await tui.shows('› 看@"src/my notes.txt"')
  tui.type('and @big.txt, please\r')
  await tui.shows('Reply 2.')
  expect(sent().at(-1)).toContain('NOTE-TEXT')
  expect(tui.text()).toMatch(/big.txt was not attached: it is larger than 100 KB[\s\S]*attached src\/my notes.txt/)

  tui.type('one\n')
  await tui.shows('─\n› one')
  tui.type('two\x07')
  await tui.shows('─\n› one\n  two and more')
  tui.type('\r')
  await tui.shows('Reply 3.')
  tui.type(KEYS.up)
  await tui.shows('─\n› one\n  two and more')
  tui.type('\x03')

  await tui.enter('!echo own-$((2+3)); until [ -e go ]; do sleep 0.05; done')
  await tui.shows('│ own-5')
  write('go', '')
  await tui.shows(/› !echo.*\n {2}own-5/)

  tui.type('/nonsense\r')
  await tui.shows(/There is no command \/nonsense[\s\S]*─\n› \/nonsense/)
  tui.type('\x03/hlp')
  await tui.shows('List commands and keys')
  tui.type('\r')
  await tui.shows('Write the message in $EDITOR')
  expect(model.requests).toHaveLength(4)

  await tui.enter('/model some-blind-model')
  await tui.shows(/─\nsome-blind-model/)
  tui.type('$secrev')
  await tui.shows('→ $security-review')
  tui.type('\t')
  await tui.shows('› $security-review')
  tui.type('@shot.png')
  await tui.shows('→ shot.png')
  tui.type('\r')
  await tui.shows('Reply 4.')
  expect(tui.text()).toMatch(/some-blind-model is not known to take images[\s\S]*attached image/)
  expect(sent().join()).toContain('security-review @shot.png')
})

test('Up recalls prompts from the first frame on, and the keys behind it keep their order', async context => {
  const { open, run } = await desk(context, [])
  await run(['exec', '--trust', 'From before'], { script: [says('Done.')] })
  const tui = open([])
  // In the terminal's line mode, Ctrl+C would be a signal.
  await tui.shows('Ask anything')
  tui.type(`a cleared draft\x03${KEYS.up}${KEYS.up}\x05, again`)
  await tui.shows('─\n› From before, again')
  // A Host that is still starting would write to the home while that is removed.
  await tui.shows(/─\n.*context/)
})

test('a message steers a turn, /queue waits for its end, and Esc stops the command and returns the rest', async context => {
  const held = gate()
  const { open, model, sent, read } = await desk(context, [
    async () => held.opened.then(() => calls('bash', { command: 'true' })),
    says('First answer.'),
    calls('bash', { command: 'echo $$ > pid; echo begun-$((1+1)); exec sleep 600' }),
  ])
  const tui = open(['--trust', '--permission', 'danger-full-access', '--sandbox', 'external', 'Begin'])
  await expect.poll(() => model.requests.length).toBe(1)
  await tui.enter('/queue Afterwards')
  await tui.enter('/queue Mistake')
  await tui.shows('› Mistake\n  queued · ↑ to edit')
  tui.type(KEYS.up)
  await tui.until(screen => screen.includes('─\n› /queue Mistake') && !screen.includes('› Mistake'))
  tui.type('\x03')
  await tui.enter('Steer left')
  await tui.shows(/› Afterwards\n {2}queued\n\n› Steer left\n {2}joins at the next step/)
  await tui.enter('/status')
  await tui.shows(/› \/status\n/)
  held.open()
  await tui.shows('│ begun-2')
  expect(JSON.stringify(model.requests[1])).toMatch(/^(?!.*Afterwards).*Steer left/)
  expect(sent().at(-1)).toBe('"Afterwards"')

  await tui.enter('Unsent')
  await tui.shows('› Unsent\n  joins at the next step')
  tui.type(KEYS.escape)
  await tui.shows(/· stopped\n\n■ Stopped.[\s\S]*─\n› Unsent\n/)
  expect(() => process.kill(Number(read('pid')), 0)).toThrow('ESRCH')
  expect(model.requests).toHaveLength(3)
  expect(JSON.stringify(model.requests)).not.toContain('Mistake')
})

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

test('--image goes with the first message, and --no-project-code leaves nothing to ask about trust', async context => {
  const { open, model, write } = await desk(context, [says('A dot.')])
  write('my shot.png', Buffer.from(PNG, 'base64'))
  await open(['--no-project-code', '--image', 'my shot.png', 'What is this?']).shows('A dot.')
  expect(JSON.stringify(model.requests[0])).toContain(`data:image/png;base64,${PNG}`)
})

test('/stop ends the turn, and /help lists the commands and keys', async context => {
  const { open, model, query } = await desk(context, { end: 'stall' })
  const tui = open(['--trust', 'Begin'], { rows: 80 })
  await expect.poll(() => model.requests.length).toBe(1)
  await tui.enter('/stop')
  await tui.idle()
  expect(query("SELECT data ->> 'reason' AS reason FROM events WHERE type = 'turn.end'")).toEqual([
    { reason: 'aborted' },
  ])
  await tui.enter('/help')
  await tui.shows(/\/rewind.*ctrl\+o/is)
})
