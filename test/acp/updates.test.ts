import { expect, test } from 'vitest'
import { diffContent, fenced } from '../../plugins/acp/content.ts'
import { StreamedText } from '../../plugins/acp/reply.ts'
import { diffOf } from '../../plugins/files/diff.ts'

test.each([
  ['a catch-up repeats nothing', ['ab', null, 'a', 'bc', 'd'], 'abcd', 'abcd'],
  ['a retry that differs starts a paragraph', ['ab', null, 'x', 'y'], 'xy', 'ab\n\nxy'],
  ['lost deltas come with the stored reply', ['ab'], 'abcd', 'abcd'],
])('%s', (_, deltas, whole, shown) => {
  const sent = []
  const text = new StreamedText(piece => sent.push(piece))
  for (const delta of deltas) delta === null ? text.discard() : text.add(delta)
  text.finish(whole)
  expect(sent.join('')).toBe(shown)
})

test('diffs keep odd names and line ends, and what is no text diff stays text', () => {
  const shown = (name, before, after) => {
    const change = { name, before: before && Buffer.from(before), after: after && Buffer.from(after) }
    return diffContent(diffOf([change]).text, { cwd: '/p' })
  }
  expect(shown('b/é "x".txt', 'a\r\nb', 'a\r\nc\r\n')).toEqual([
    { type: 'diff', path: '/p/b/é "x".txt', oldText: 'a\r\nb', newText: 'a\r\nc\r\n' },
  ])
  expect(shown('/out/gone', '-- a\n', undefined)).toEqual([
    { type: 'diff', path: '/out/gone', oldText: '-- a\n', newText: '' },
  ])
  expect(shown('bin', '\0a', '\0b')[0].content.text).toContain('Binary files')
  expect(diffContent('just words', { cwd: '/p' })[0].content.text).toContain('just words')
  expect(fenced('```\n![x](y)')).toBe('````\n```\n![x](y)\n````')
})
