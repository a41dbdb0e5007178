import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { asShellText } from '../../plugins/markdown-commands/shell-words.ts'

const text = `it's "$(echo ran)"; \`echo ran\` \\ *\n#`
const value = { text, words: [text] }

test.each(['', '"', "'"])('an argument between %j quotes reaches the program as it was typed', mark => {
  const before = `: "it's" \${HOME}; printf %s ${mark}`
  expect(execFileSync('bash', ['-c', before + asShellText(value, before) + mark], { encoding: 'utf8' })).toBe(text)
})

test.each(['sh -c "echo ', 'eval ', 'cat <<END\n', 'echo "$(echo ', 'echo $', 'true # '])(
  'after %j only a plain argument is let in',
  before => {
    expect(() => asShellText(value, before)).toThrow('cannot be put safely')
    expect(asShellText({ text: 'a/b.ts', words: ['a/b.ts'] }, before)).toBe('a/b.ts')
  },
)
