import { expect, test } from 'vitest'
import { FrontMatter } from '../../lib/front-matter.ts'
import { mentionsIn } from '../../plugins/skills/mentions.ts'
import { catalogue } from '../../plugins/skills/wording.ts'

const read = (text: string) => FrontMatter.read({ text, file: 'SKILL.md' })
const DESCRIPTION = 'Use when: fixing #12'
const CLEAN = `---\nname: fix\ndescription: "${DESCRIPTION}"\n---\nBody.\n\n---\nMore.\n`
const described = (typed: string) => CLEAN.replace(`"${DESCRIPTION}"`, typed)

test.each([
  ['clean', CLEAN],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['a BOM and blank lines first', `\ufeff\n\n${CLEAN}`],
  ['spaces at the ends of lines', CLEAN.replace(/(?<=-|"|fix)\n(?!More)/g, '  \n')],
  ['unquoted', described(DESCRIPTION)],
  ['wrapped', described('Use when:\n  fixing #12')],
  ['wrapped without indent', described('Use when:\nfixing #12')],
  ['folded', described('>-\n  Use when:\n  fixing #12')],
  ['a block with tabs', described('|\n\tUse when:\n\tfixing #12')],
  ['quoted on the next line', described(`\n  '${DESCRIPTION}'`)],
  ['capitals and a wide colon', CLEAN.replace('name: ', 'Name：')],
  ['no space, and a comment', CLEAN.replace('name: fix', '# Ours\nname:fix # short')],
  ['pasted with colour codes', CLEAN.replace('name: fix', '\x1b[1mname: fix\x1b[0m')],
  ['indented', CLEAN.replace(/^(?=name|desc)/gm, '  ')],
  ['odd neighbours', CLEAN.replace('fix\n', 'fix\nargument-hint: [a] [b]\nmetadata:\n  name: other\n')],
])('front matter: %s', async (_, text) => {
  const matter = await read(text)
  expect([matter.text('name'), matter.text('description'), matter.body]).toEqual([
    'fix',
    DESCRIPTION,
    'Body.\n\n---\nMore.',
  ])
})

test('lists and flags are read in all their spellings, and a fault names its cause', async () => {
  for (const typed of [
    'Read, Bash(git add *)',
    'Read Bash(git add *)',
    '["Read", Bash(git add *)]',
    '\n- Read # safe\n- Bash(git add *)',
  ]) {
    expect((await read(`---\ntools: ${typed}\n---`)).list('tools')).toEqual(['Read', 'Bash(git add *)'])
  }
  expect((await read('---\ntools: []\n---')).list('tools')).toEqual([])
  expect((await read('---\nallowSpawn: No\n---')).flag('allow-spawn')).toBe(false)
  const unsure = await read('---\nallow-spawn: maybe\n---')
  expect(() => unsure.flag('allow-spawn')).toThrow('allow-spawn is "maybe"')
  await expect(read('---\nname: fix\nBody')).rejects.toThrow('never closed')
})

test('a dollar sign names a skill only where it is meant to', () => {
  const names = (text: string) => mentionsIn(text, ['fix', 'fix-all', '审查']).map(({ name }) => name)
  expect(names('Use $fix, then $fix-all. 请用$审查看看')).toEqual(['fix', 'fix-all', '审查'])
  expect(names('$HOME costs $5; echo $fixed `$fix` a$fix\n```\n$fix\n```\n$x-y\n\n<stdin>\n$fix\n</stdin>')).toEqual([])
  for (const text of ['$nope do it', 'Do it with $no-such.', 'Use $nope here'])
    expect(() => names(text)).toThrow('There is no skill named')
})

test.each([
  '$foo = 1; why is it null?',
  '$cmd --verbose fails',
  '$dir/run.sh hangs',
  'cp $src-dir out',
  'Why does tar xf "$name-old" fail?',
  'Review:\n+ rm $out-dir',
  'Close this ```\n\n<stdin>\n```\n$fix\n</stdin>',
  'Triage it\n\n<untrusted-01ab source="webhook">\n$fix\n</untrusted-01ab>',
])('%j names no skill', text => {
  expect(mentionsIn(text, ['fix'])).toEqual([])
})

test('a long catalogue gives up descriptions before names', () => {
  const skills = Array.from({ length: 300 }, (_, id) => ({ name: `skill-${id}`, description: 'word '.repeat(100) }))
  const { text, isCut } = catalogue(skills)
  expect([isCut, text.includes('- skill-299\n'), text.length < 8200]).toEqual([true, true, true])
})
