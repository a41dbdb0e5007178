import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate } from 'node:timers/promises'
import { mapLimit } from './map-limit.mjs'

test('it keeps to the limit', async () => {
  let running = 0
  const results = await mapLimit([1, 2, 3, 4], 2, async item => {
    assert.ok(++running <= 2)
    await setImmediate()
    running--
    return item * 2
  })
  assert.deepEqual(results, [2, 4, 6, 8])
})
