import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { decode, encode } from '../../plugins/files/encoding.ts'
import { occurrences } from '../../plugins/files/occurrences.ts'
import { replaceText } from '../../plugins/files/replace.ts'

const SEEDED = { seed: 20261, numRuns: 500 }

function edit(content, old_string, new_string, { replace_all = false, exactOnly = false } = {}) {
  const file = decode(Buffer.from(content))
  const { text } = replaceText(file, { old_string, new_string, replace_all }, { exactOnly, maxLength: 1000 })
  const bytes = encode({ ...file, text })
  return typeof content === 'string' ? bytes.toString() : bytes
}

test('the search finds what a look at every position finds', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength, size: 'max' })
  const property = fc.property(text(0, 60), text(1, 6), (items, wanted) => {
    const startsOf = pattern => [...items.matchAll(new RegExp(pattern, 'g'))].map(match => match.index)
    expect(occurrences(items, wanted, {})).toEqual(startsOf(`(?=${wanted})`))
    expect(occurrences(items, wanted, { overlapping: false })).toEqual(startsOf(wanted))
  })
  fc.assert(property, SEEDED)
})

describe('an edit changes only its span', () => {
  test.each([
    ['replacement patterns are literal', 'a = 1\n', '1', "$& $1 $' $$", "a = $& $1 $' $$\n"],
    ['no final newline', 'a\nb', 'b', 'c', 'a\nc'],
    ['a byte order mark', '\ufeffa\n', 'a', 'b', '\ufeffb\n'],
    ['a line added to CRLF', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
    ['a span that starts with a newline', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
    ['CRLF in the arguments', 'a\nb\n', 'a\r\nb', 'a\r\nc', 'a\nc\n'],
    ['mixed endings inside the span', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'A\nb\nc\nD', 'A\r\nb\nc\r\nD\n'],
    [
      'spaces for tabs',
      '\tif x {\n\t\ty\n',
      '    if x {\n        y',
      '    if x {\n            z',
      '\tif x {\n\t\t\tz\n',
    ],
    ['tabs for spaces', 'a\n  b\n', '\tb', '\tb\n\t\tc', 'a\n  b\n    c\n'],
    ['a block given without its indent', '    a\n    b\n', 'a\nb', 'a\nif c:\n  b', '    a\n    if c:\n      b\n'],
    ['new text that has the right indent', '\ta\n', '  a', '\tb', '\tb\n'],
    ['loosely matched lines that stay', '“a”  \r\nb', '"a"\nb', '"a"\nc', '“a”  \r\nc'],
    ['a loosely matched line deleted', 'a\nb  \nc\n', 'b\n', '', 'a\nc\n'],
  ])('%s', (_, content, before, after, expected) => {
    expect(edit(content, before, after)).toBe(expected)
  })

  test('replace_all gives each place the ending of its own line', () => {
    expect(edit('x\r\nx\nx\r\n', 'x', 'y\nz', { replace_all: true })).toBe('y\r\nz\r\ny\nz\ny\r\nz\r\n')
  })

  test('any bytes that decode come back the same', () => {
    const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff])
    const property = fc.property(marks, fc.uint8Array({ min: 1 }), (mark, body) => {
      const bytes = Buffer.from([...mark, ...body])
      const file = decode(bytes)
      fc.pre(file !== undefined)
      expect(encode(file)).toEqual(bytes)
    })
    fc.assert(property, SEEDED)
  })

  test('in any encoding and with any endings, the bytes around the span stay', () => {
    const textFrom = (...units) => fc.string({ unit: fc.constantFrom(...units) })
    const around = textFrom('a', ' ', '\t', '\n', '\r\n', 'é', '“', '😀')
    const inside = textFrom('b', '$&', ' ', '\n')
    const encoders = fc.constantFrom(
      text => Buffer.from(text),
      text => Buffer.from(`\ufeff${text}`),
      text => Buffer.from(`\ufeff${text}`, 'utf16le'),
      text => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
      text => Buffer.concat([Buffer.from(text), Buffer.from([0xe9])]),
    )
    const endings = fc.constantFrom('\n', '\r\n')
    const property = fc.property(
      around,
      around,
      inside,
      inside,
      encoders,
      endings,
      (head, tail, a, b, bytesOf, end) => {
        const file = span => bytesOf(`${head}${`${span}\n`.replaceAll('\n', end)}${tail}`)
        expect(edit(file(`<${a}>`), `<${a}>`, `[${b}]`)).toEqual(file(`[${b}]`))
      },
    )
    fc.assert(property, SEEDED)
  })
})

describe('a refused edit says what to try next', () => {
  test.each([
    ['two matches', 'a\nb\na\n', 'a', 'c', /lines 1, 3.*replace_all/],
    ['overlapping matches', 'aaa', 'aa', 'b', /more than once/],
    ['two loose matches', '\ta\n\ta\n', '  a', '  b', /lines 1, 2/],
    ['no change', 'a\r\n', 'a\r\n', 'a\n', /the same/],
    ['nothing like it', 'a\n', 'zebra', 'b', /not found.*Read the file/],
    ['a near miss', 'x\n\tone()\n\ttwo()\n', 'one()\nthree()', 'b', /2\t"\\tone\(\)"\n3\t"\\ttwo\(\)"/],
    ['indentation that no rule explains', 'if a:\n  b\nc\n', 'if a:\n  b\n  c', 'if a:\n  b\n  d', /3\t"c"/],
    ['blank text that is not there', 'a\n\nb\n', '  ', 'x', /not found/],
    ['the second byte of a Shift JIS character', Buffer.from([0x95, 0x5c, 0x0a]), '\\', '/', /middle of a character/],
    ['a result past the limit', 'a', 'a', 'b'.repeat(1001), /too large/],
  ])('%s', (_, content, before, after, message) => {
    expect(() => edit(content, before, after)).toThrow(message)
  })

  test('a huge file gets no loose match, and no endless replace_all', () => {
    const huge = `${'x\n'.repeat(200_000)}\ta\n`
    expect(() => edit(huge, '  a', '  b')).toThrow(/not found/)
    expect(() => edit(huge, 'x', 'y', { replace_all: true })).toThrow(/over 100000 times/)
  })

  test('replace_all, and a file that changed, need the exact text', () => {
    expect(() => edit('\ta\n', '  a', '  b', { replace_all: true })).toThrow(/not found/)
    expect(() => edit('\ta\n', '  a', '  b', { exactOnly: true })).toThrow(/not found/)
  })
})
