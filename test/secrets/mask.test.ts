import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createMasker } from '../../plugins/secrets/mask.ts'

test('a secret is masked wherever the stream is split, and nothing else changes', () => {
  const text = 'sk sk-12 sk-12345678, ssk-12345678sk-12345678 sk-1234'
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), cuts => {
      const points = [0, ...cuts.sort((a, b) => a - b), text.length]
      const masker = createMasker(() => ['sk-12345678'])
      const pieces = points.slice(1).map((end, index) => masker.push(text.slice(points[index], end)))
      expect(pieces.join('') + masker.flush()).toBe('sk sk-12 [secret], s[secret][secret] sk-1234')
    }),
    { seed: 1 },
  )
})
