import { applyPatch } from 'diff'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { diffOf } from '../../plugins/files/diff.ts'
import { applyChunks } from '../../plugins/files/patch-chunks.ts'
import { parsePatch } from '../../plugins/files/patch-parser.ts'

const SEEDED = { seed: 20262, numRuns: 500 }
const envelope = body => `*** Begin Patch\n${body}\n*** End Patch`

function update(text, body) {
  const [{ chunks }] = parsePatch(envelope(`*** Update File: a\n${body}`))
  return applyChunks(text, chunks, { exactOnly: false })
}

describe('the envelope', () => {
  test('holds every kind of operation, also in a padded here-document with CRLF', () => {
    const body = '  *** Add File: a b.md \n+one\n+\n\n*** Delete File: c\n*** Update File: d\n*** Move to: e'
    expect(parsePatch(`<<'EOF'\n ${envelope(body)} \nEOF\n`.replaceAll('\n', '\r\n'))).toEqual([
      { type: 'add', path: 'a b.md', content: 'one\n\n' },
      { type: 'delete', path: 'c' },
      { type: 'update', path: 'd', moveTo: 'e', chunks: [] },
    ])
  })

  test.each([
    ['--- a\n+++ b', /does not start/],
    ['*** Begin Patch\n*** Add File: a\n+x', /cut off/],
    [envelope(''), /names no file/],
    [envelope('*** Rename File: a'), /Line 2.*Expected/],
    [envelope('*** Add File: a\nplain'), /Line 3.*"\+"/],
    [envelope('*** Update File: a\n same'), /Line 2.*"-" or "\+"/],
    [envelope('*** Update File: a\n-x\nplain'), /Line 4.*a space/],
    [envelope('*** Delete File: a\n-x'), /Line 3/],
  ])('%j is refused with the cause', (input, message) => {
    expect(() => parsePatch(input)).toThrow(message)
  })
})

describe('chunks', () => {
  test.each([
    ['the first match wins', 'x\nx\n', '-x\n+y', 'y\nx\n'],
    ['an exact match beats an earlier loose one', ' x\nx\n', '-x\n+y', ' x\ny\n'],
    ['stacked anchors', 'f\nx\nB\nx\nf\nx\n', '@@ B\n@@ f\n-x\n+y', 'f\nx\nB\nx\nf\ny\n'],
    ['the start of a line as an anchor', 'x\ndef f(a):\nx\n', '@@ def f\n-x\n+y', 'x\ndef f(a):\ny\n'],
    ['an anchor repeated as context', 'f\nx\n', '@@ f\n f\n-x\n+y', 'f\ny\n'],
    ['a unified diff header', 'x\n', '@@ -1,1 +1,1 @@\n-x\n+y', 'y\n'],
    ['End of File', 'x\nx\n', '-x\n+y\n*** End of File', 'x\ny\n'],
    ['only additions go to the end', 'f\nx\n', '@@ f\n+z\n@@\n-x\n+y', 'f\ny\nz\n'],
    ['a gap between chunks', 'a\nb\n', '-a\n+A\n\n@@\n-b\n+B', 'A\nB\n'],
    ['blank context without its space', 'a\n\nb\n', ' a\n\n-b\n+B', 'a\n\nB\n'],
    ['context that looks like a header', '*** Delete File: x\na\n', ' *** Delete File: x\n-a', '*** Delete File: x\n'],
    ['loose context keeps its bytes', '“a” – b  \r\nx\r\n', ' "a" - b\n-x\n+y', '“a” – b  \r\ny\r\n'],
    ['spaces for tabs', '\ta\n', '-    a\n+    b\n+        c', '\tb\n\t\tc\n'],
    ['no final newline', 'a\r\nb', ' b\n+c', 'a\r\nb\r\nc'],
    ['an empty file', '', '+a', 'a\n'],
  ])('%s', (_, text, body, expected) => {
    expect(update(text, body)).toBe(expected)
  })

  test('one that does not match is named', () => {
    expect(() => update('a\nb\n', '-b\n+B\n@@\n-a\n+A')).toThrow(/Chunk 2.*after line 2.*file order/)
    expect(() => update('a\n', '@@ nowhere\n-a')).toThrow(/"nowhere" was not found/)
    expect(() => update('a\nb\n', '-a\n*** End of File')).toThrow(/at the end of the file/)
  })

  test('any set of changed lines is applied, and every other line keeps its ending', () => {
    const line = fc.record({ ending: fc.constantFrom('\n', '\r\n'), fate: fc.constantFrom('keep', 'drop', 'change') })
    const property = fc.property(fc.array(line), lines => {
      fc.pre(lines.some(({ fate }) => fate !== 'keep'))
      const chunks = lines.map(
        ({ fate }, n) => ({ keep: '', drop: `@@\n-${n}\n`, change: `@@\n-${n}\n+n${n}\n` })[fate],
      )
      const expected = lines.map(
        ({ fate, ending }, n) => ({ keep: n + ending, drop: '', change: `n${n}${ending}` })[fate],
      )
      expect(update(lines.map(({ ending }, n) => n + ending).join(''), chunks.join(''))).toBe(expected.join(''))
    })
    fc.assert(property, SEEDED)
  })
})

describe('the diff', () => {
  const diff = (before, after) =>
    diffOf([{ name: 'a', path: '/a', before: Buffer.from(before), after: Buffer.from(after) }])
  const applied = (before, after) => applyPatch(before, diff(before, after).text, { autoConvertLineEndings: false })

  test('turns any old text into the new', () => {
    const text = fc.string({ unit: fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'd'), maxLength: 12 })
    const property = fc.property(text, text, text, text, (head, before, after, tail) => {
      expect(applied(head + before + tail, head + after + tail)).toBe(head + after + tail)
    })
    fc.assert(property, SEEDED)
  })

  test('is small for a small change to a huge file, and still true when the shortest would take too long', () => {
    const numbered = word => Array.from({ length: 30_000 }, (_, n) => `${word} ${n}\n`).join('')
    const small = diff(numbered('a'), numbered('a').replace('a 20000\n', 'b\n'))
    expect(small).toMatchObject({ summary: '+1 -1', text: expect.stringContaining('@@ -19998,7 +19998,7 @@') })
    const [before, after] = ['a', 'b'].map(word => `top\n${numbered(word)}end`)
    expect(applied(before, after)).toBe(after)
  })

  test('is left out where it would span too many lines or characters', () => {
    const [lines, line] = ['\n'.repeat(200_001), 'x'.repeat(2 ** 20)]
    const leftOut = { text: 'Files a/a and b/a differ over too much to show\n', summary: 'too large for a diff' }
    expect([diff(`a${lines}a`, `b${lines}b`), diff(`${line}a`, `${line}b`)]).toEqual([leftOut, leftOut])
    expect(diff(`${lines}a`, `${lines}b`).summary).toBe('+1 -1')
  })
})
