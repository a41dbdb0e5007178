import xterm from '@xterm/headless'
import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import { Conversation } from '../../client/conversation.ts'
import { Transcript } from '../../client/transcript.ts'
import { streamUpdates } from '../../client/updates.ts'
import { plainText } from '../../lib/terminal-text.ts'
import { DEFAULT_KEYS } from '../../plugins/tui/bindings.ts'
import { Composer } from '../../plugins/tui/composer/composer.ts'
import { Dock } from '../../plugins/tui/dock.ts'
import { PasteDetector } from '../../plugins/tui/terminal/paste.ts'
import { ScrollingFrames } from '../../plugins/tui/terminal/scrolling.ts'
import { diffRows } from '../../plugins/tui/views/diff.ts'

import { markdownRows } from '../../plugins/tui/views/markdown.ts'

afterEach(() => void vi.useRealTimers())

const user = (text: string) => ['user', { key: text, content: [{ type: 'text', text }] }]
const call = (id: string, parent?: string) => ['tool.call', { id, name: 'tool', arguments: {}, parent }]
const result = (id: string) => ['tool.result', { id, name: 'tool', ok: true, content: [] }]
const log = (...entries) =>
  entries.map(([type, data], index) => ({ seq: index + 1, time: 0, actor: 'user', type, data }))
const outline = ({ items }: Transcript) =>
  items.map(item => (item.kind === 'tool' ? `${item.id}@${item.depth}${item.result ? '' : '…'}` : item.text))

test('a transcript is the same wherever its pages are cut, through rewinds and their undoing', () => {
  const events = log(
    user('one'),
    call('a'),
    call('b', 'a'),
    result('b'),
    result('a'),
    user('two'),
    ['rewound', { to: 6 }],
    user('dropped by the undoing'),
    ['rewound', { to: 7 }],
    ['unknown', {}],
    user('three'),
    ['rewound', { to: 11 }],
    call('c'),
  )
  for (let cut = 0; cut <= events.length; cut++) {
    const transcript = new Transcript()
    for (const event of events.slice(cut)) transcript.apply(event)
    transcript.prepend(events.slice(0, cut))
    expect(outline(transcript)).toEqual(['one', 'a@0', 'b@1', 'two', 'c@0…'])
  }
})

test('a snapshot that the end of the work has overtaken does not bring the work back', async () => {
  let send: (event: object) => void
  const session = {
    follow: async ({ onEvent }) => {
      send = onEvent
    },
    snapshot: vi.fn(async () => ({ position: 0, working: false, inbox: [], calls: [], approvals: [], facts: {} })),
  }
  const conversation = new Conversation()
  const shown = []
  const refresh = await streamUpdates(session, {
    after: 0,
    onUpdate(update) {
      conversation.take(update)
      if (shown.at(-1) !== conversation.isWorking) shown.push(conversation.isWorking)
    },
  })
  session.snapshot.mockImplementationOnce(async () => {
    send({ type: 'status', data: { working: false } })
    return { ...conversation.snapshot, working: true }
  })
  send({ type: 'status', data: { working: true } })
  await refresh()
  await refresh()
  expect(shown).toEqual([false, true, false])
})

test("of git's header for a new file, a diff shows the name, and a mode that is not the usual one", () => {
  const rowsOf = (mode: string) => {
    const diff = `diff --git a/f b/f\nnew file mode ${mode}\nindex 0000000..587be6b\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n`
    return diffRows(diff, { width: 30 }).map(plainText)
  }
  expect(rowsOf('100644')).toEqual(['  f (new)', '    1 + x'])
  expect(rowsOf('100755')).toEqual(['  new file mode 100755', '  f (new)', '    1 + x'])
})

test('a diff keeps lines that look like headers, and every character of a long one', () => {
  const long = `a  b${' '.repeat(30)}宽${'c'.repeat(30)}`
  const rows = diffRows(`--- a/f\n+++ b/f\n@@ -7 +7,2 @@\n--- x\n+++ y\n+${long}\n`, { width: 30 }).map(plainText)
  expect(rows.slice(0, 3)).toEqual(['  f', '    7 - -- x', '    7 + ++ y'])
  expect(
    rows
      .slice(3)
      .map(row => row.slice(8))
      .join(''),
  ).toBe(long)
})

test.for([
  ['It is **bo', 'It is bo'],
  ['It is **bold*', 'It is bold'],
  ['Run `npm te', 'Run npm te'],
  ['Run **', 'Run'],
  [`${'> '.repeat(9000)}deep`, 'deep'],
])('a streaming answer shows no stray marker, and never throws (%#)', ([text, end]) => {
  const shown = markdownRows(text, { width: 80, streaming: true }).map(plainText).join('\n')
  expect(shown.slice(-end.length)).toBe(end)
})

test('a rewritten frame leaves the same screen as the original', async () => {
  const screen = fc.array(fc.constantFrom('', 'a', 'bb', 'ccc', 'dddd'), { minLength: 6, maxLength: 6 })
  const property = fc.asyncProperty(fc.array(screen, { maxLength: 4 }), async screens => {
    const [frames, terminal] = [new ScrollingFrames(), new xterm.Terminal({ rows: 6, allowProposedApi: true })]
    for (const [index, rows] of screens.entries()) {
      const writes = rows.map((row, y) => (row === screens[index - 1]?.[y] ? '' : `\x1b[${y + 1};1H\x1b[2K${row}`))
      const frame = frames.rewrite(`\x1b[?2026h${writes.join('')}\x1b[?25l\x1b[?2026l`)
      await new Promise<void>(done => terminal.write(frame, done))
      expect(rows.map((_, y) => terminal.buffer.active.getLine(y)?.translateToString(true))).toEqual(rows)
    }
  })
  await fc.assert(property)
})

test.for([
  { reads: ['h', 'i', '\r'], keys: ['h', 'i', '\r'] },
  { reads: ['hi\r'], keys: ['h', 'i', '\r'] },
  { reads: ['a1\r', 'b2\r', 'c3\r'], keys: ['\x1b[200~a1\rb2\rc3\r\x1b[201~'] },
  { reads: ['a\rb', '\r', 'c'], keys: ['\x1b[200~a\rb\rc\x1b[201~'] },
])('reads of $reads, 20 ms apart, are told from a paste', async ({ reads, keys }) => {
  vi.useFakeTimers()
  const delivered: string[] = []
  const detector = new PasteDetector(key => delivered.push(key))
  for (const read of reads) {
    for (const key of read) detector.push(key)
    await vi.advanceTimersByTimeAsync(20)
  }
  await vi.runAllTimersAsync()
  expect(delivered).toEqual(keys)
})

test('no key answers a question until the keyboard has been still', async () => {
  vi.useFakeTimers()
  const dock = new Dock({ composer: new Composer({ requestRender() {} }, DEFAULT_KEYS), height: () => 20, redraw() {} })
  const question = { title: 'Allow?', isGuarded: true, options: [{ label: 'Yes', key: 'y', value: true }] }
  const answers = [dock.choose(question), dock.choose(question)]
  for (const answer of answers) {
    for (const key of ['y', '\r', '1', '\r']) {
      vi.advanceTimersByTime(400)
      expect(dock.offerKey(key)).toBe(false)
    }
    vi.advanceTimersByTime(500)
    dock.offerKey('y')
    expect(await answer).toBe(true)
  }
})
