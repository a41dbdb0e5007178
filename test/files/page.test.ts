import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Page } from '../../plugins/files/page.ts'

test('following the pages gives back every character once, however the text arrives', () => {
  const line = fc.tuple(fc.constantFrom('a', '😀'), fc.constantFrom(0, 1, 50, 14_500, 28_999, 29_000, 29_001, 70_000))
  const lines = fc.array(
    line.map(([unit, length]) => `x${unit.repeat(length)}`.slice(length ? 0 : 1)),
    { maxLength: 6 },
  )
  const endings = fc.constantFrom('\n', '\r\n')
  const property = fc.property(lines, endings, fc.integer({ min: 1, max: 4 }), (expected, ending, limit) => {
    const pieces =
      expected
        .map(text => text + ending)
        .join('')
        .match(/[\s\S]{1,7001}/gu) ?? []
    const seen = []
    for (let start = { line: 1, column: 1 }; start; ) {
      const page = new Page(start, limit)
      for (const piece of pieces) page.add(piece)
      page.end()
      expect(page.rows.length).toBeLessThanOrEqual(limit)
      expect(page.rows.join('\n').length).toBeLessThan(29_100)
      for (const [number, text] of page.rows.map(row => row.split('\t'))) {
        expect(text.isWellFormed()).toBe(true)
        seen[number - 1] = (seen[number - 1] ?? '') + text
      }
      start = page.next
    }
    expect(seen).toEqual(expected)
  })
  fc.assert(property, { seed: 20263, numRuns: 100 })
})
