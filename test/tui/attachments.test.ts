import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { attachmentsOf } from '../../client/attachments.ts'
import { keysConfig } from '../../plugins/tui/bindings.ts'
import { mentionsOfDropped } from '../../plugins/tui/composer/dropped.ts'
import { noticeCode } from '../../plugins/tui/terminal/signals.ts'
import { project } from '../support/project.ts'

test('@ takes a range of lines or a folder, and says when a path matches nothing', () => {
  const { cwd } = project({
    'a b.txt': '\ufeff1\r\n2\r\n3\r\n',
    'src/big.log': 'line\n'.repeat(50_000),
    'src/deep/x': '',
  })
  const typed = '@"a b.txt":1-2, @src/big.log:49999-60000. @src (@src/gone.ts) @alice me@example.com @"a b.txt"#L7-L9 @'
  expect(attachmentsOf(typed, cwd)).toEqual({
    parts: [
      '<file path="a b.txt:1-2">\n1\n2\n</file>',
      '<file path="src/big.log:49999-60000">\nline\nline\n</file>',
      '<file path="src/">\nbig.log\ndeep/\n</file>',
    ].map(text => ({ type: 'text', text })),
    problems: [
      '@src/gone.ts matches no file or folder, so nothing was attached for it.',
      'a b.txt:7-9 was not attached: it has only 3 lines. The model was given only its name.',
    ],
  })
})

test('a dragged path becomes a mention however the terminal writes it, and other pastes stay text', () => {
  const { cwd } = project({ "it's (1).txt": '', 'b.txt': '' })
  const path = `${cwd}/it's (1).txt`
  const escaped = path.replace(/[' ()]/g, '\\$&')
  for (const pasted of [
    path,
    `${escaped} `,
    `'${path.replace("'", "'\\''")}'`,
    `"${path}"`,
    `${pathToFileURL(path)}\n`,
  ]) {
    expect(mentionsOfDropped(pasted), pasted).toBe(`@"${path}" `)
  }
  expect(mentionsOfDropped(`${escaped} ${cwd}/b.txt`)).toBe(`@"${path}" @${cwd}/b.txt `)
  for (const pasted of ['', '/', '// note', `see ${cwd}/b.txt`, `${cwd}/gone`, 'package.json']) {
    expect(mentionsOfDropped(pasted), pasted).toBeUndefined()
  }
})

test('a desktop notice is in the terminal’s own protocol, and its text cannot end it', () => {
  const text = 'a;b\x07\x1b]0;x\x07\nc'
  expect([{}, { TERM: 'xterm-kitty' }, { TERM: 'foot' }, { TMUX: '1' }].map(env => noticeCode(text, env))).toEqual([
    '\x07\x1b]9;dscode: a;b c\x1b\\',
    '\x07\x1b]99;;dscode: a;b c\x1b\\',
    '\x07\x1b]777;notify;dscode;a,b c\x1b\\',
    '\x07\x1bPtmux;\x1b\x1b]9;dscode: a;b c\x1b\x1b\\\x1b\\',
  ])
})

test('keys are taken as people spell them, and a binding that cannot work is refused', () => {
  expect(keysConfig.parse({ search: 'Ctrl + S', stop: ['Esc', 'F2'], plan: [] })).toEqual({
    search: ['ctrl+s'],
    stop: ['escape', 'f2'],
    plan: [],
  })
  const bad = [
    { search: 's' },
    { search: 'ctrl-s' },
    { serch: 'ctrl+s' },
    { plan: 'f2', stop: 'f2' },
    { newLine: 'enter' },
  ]
  expect(bad.filter(keys => keysConfig.safeParse(keys).success)).toEqual([])
})
