import { expect, test } from 'vitest'
import { calls, says } from '../support/project.ts'
import { chunk, desk, gate, KEYS } from './support.ts'

const FULL_ACCESS = ['--trust', '--permission', 'danger-full-access']

test('a turn shows its plan, calls, diff, answer and footer, and no control sequence gets through', async context => {
  const hostile = '\x1b]0;retitled\x07\x1b[2J\x9b31m'
  const steps = [
    { step: 'Find it', status: 'completed' },
    { step: `Fix it${hostile}`, status: 'in_progress' },
  ]
  const { open, write } = await desk(
    context,
    [
      { reasoning: 'First thought.\nSecond thought.', ...calls('read', { path: 'a.txt' }) },
      calls('update_plan', { steps }),
      calls('edit', { path: 'a.txt', old_string: 'old', new_string: 'new' }),
      calls('bash', { command: 'cat a.txt; echo live-$((1+1)); until [ -e go ]; do sleep 0.05; done; exit 3' }),
      says(`### Done${hostile}\n\nIt is **fixed** &#27;]0;retitled&#7;\n\n\`\`\`js\nconst a = 1\n\`\`\``),
    ],
    { 'a.txt': `old\n${hostile}\n` },
  )
  const tui = open([...FULL_ACCESS, 'Fix it'], { columns: 100, rows: 40 })
  await tui.shows(/● bash .* · running\n(.*\n)* {2}│ live-2/)
  expect(tui.text()).toMatch(/Working · 2\/2 Fix it/)
  write('go', '')
  await tui.shows('const a = 1')
  await tui.idle()
  await tui.shows(/deepseek-flash · high · danger-full-access.* context \d+% · cache 60% · <\$0.01/)

  const screen = tui.text()
  expect(screen).toContain('∴ Thought · First thought.\n✓ read a.txt')
  expect(screen).toMatch(/\[✓\] Find it\n {2}\[›\] Fix it/)
  expect(screen).toMatch(/✓ edit a.txt .*· \+1 -1\n +1 - old\n +1 \+ new\n +2 +\\u001b\]0;retitled/)
  expect(screen).toMatch(/✗ bash .* · exit code 3\n/)
  expect(screen).not.toMatch(/Second thought|###|\*\*|```/)
  expect(tui.state.bytes).toContain('\x1b[35mconst')
  expect(tui.state.bytes).toContain('\x1b[32mnew')
  expect(tui.state.bytes).not.toContain('\x9b')

  const row = screen.split('\n').indexOf('const a = 1') + 1
  tui.type(`\x1b[<0;1;${row}M\x1b[<32;11;${row}M\x1b[<0;11;${row}m`)
  await tui.until(() => tui.state.bytes.includes(`\x1b]52;c;${btoa('const a = 1')}\x07`), 'the dragged text, copied')

  tui.type('\x0f')
  await tui.shows('Second thought.')
  tui.type('\x04')
  expect(await tui.exited).toBe(0)
  expect(tui.state.title).toBe('')
  expect(tui.state.bytes).not.toContain('\x1b]0;retitled')
  expect(tui.text()).toMatch(/It is fixed[\s\S]*To resume: dscode --resume [\da-f-]{36}/)
})

test('streaming writes each line once, and no size breaks the screen or the scrollback', async context => {
  const arrivals = Array.from({ length: 20 }, gate)
  const { open } = await desk(context, async ({ response }) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const [batch, { opened }] of arrivals.entries()) {
      const lines = Array.from({ length: 10 }, (_, index) => `line-${batch * 10 + index}-end\n`)
      response.write(chunk({ content: lines.join('') }))
      await opened
    }
    response.end(`${chunk({ content: `\n${'宽字符'.repeat(40)}\n\nMARKER` })}${chunk({}, 'stop')}data: [DONE]\n\n`)
    return undefined
  })
  const tui = open(['--trust'], { shell: 'seq -f shell-%g 60; "$@"', env: { NO_COLOR: '1' } })
  await tui.ready()
  await tui.enter('Stream')
  await tui.shows('line-9-end')
  const start = tui.state.bytes.length
  for (const [batch, arrival] of arrivals.entries()) {
    await tui.shows(`line-${batch * 10 + 9}-end`)
    arrival.open()
  }
  await tui.shows('MARKER')
  await tui.idle()
  const streamed = tui.state.bytes.slice(start)
  const written = streamed.match(/line-\d+-end/g) ?? []
  expect(written.length).toBeGreaterThanOrEqual(190)
  expect(new Set(written).size).toBe(written.length)
  for (const clearing of ['\x1b[2J', '\x1b[3J']) expect(streamed).not.toContain(clearing)
  expect(tui.text()).toMatch(/line-197-end\nline-198-end\nline-199-end\n\n宽字符/)

  tui.type(KEYS.pageUp)
  await tui.shows('line-180-end')
  tui.type(KEYS.pageDown.repeat(2))
  await tui.shows('MARKER')
  tui.type('草稿')
  for (const columns of [...Array.from({ length: 18 }, (_, index) => 60 + index), 20, 5, 100]) {
    const before = tui.state.bytes.length
    tui.resize(columns, 24)
    await tui.until(() => tui.state.bytes.includes('\x1b[2J', before), `a frame of ${columns} columns`)
  }
  await tui.shows('─'.repeat(100))
  expect(tui.text().match(/MARKER/g)).toHaveLength(1)
  expect(tui.state.bytes).not.toMatch(/\[(\d+;)*[349][0-8]m/)

  tui.type('\x03\x04')
  expect(await tui.exited).toBe(0)
  expect(tui.text().match(/shell-\d+/g)).toHaveLength(60)
})

test('the terminal is restored after a crash, and without one dscode points to exec', async context => {
  const { open, write, run } = await desk(context, [])
  const fault = write(
    '../fault.cjs',
    "process.stdin.on('data', key => { if (key.includes('%')) throw new Error('A fault') })",
  )
  const tui = open(['--trust'], { shell: `node=$1; shift; "$node" -r ${fault} "$@"; echo "code $?"; stty -a` })
  await tui.ready()
  tui.type('%')
  await tui.exited
  expect(tui.text()).toMatch(/dscode: A fault\ncode 1\n[\s\S]* icanon[\s\S]* echo /)
  expect(tui.state.bytes.match(/dscode: A fault/g)).toHaveLength(1)
  expect(tui.emulator.buffer.active.type).toBe('normal')
  expect(tui.emulator.modes).toMatchObject({
    bracketedPasteMode: false,
    mouseTrackingMode: 'none',
    wraparoundMode: true,
  })

  const piped = await run(['Do it'])
  expect(piped).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('dscode exec') })
})
