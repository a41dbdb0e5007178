import assert from 'node:assert/strict'
import { setImmediate as settle } from 'node:timers/promises'

const { mapLimit } = await import(`${process.cwd()}/map-limit.mjs`)

async function start(items, limit) {
  const run = { calls: [] }
  const work = () => new Promise((resolve, reject) => run.calls.push({ resolve, reject }))
  mapLimit(items, limit, work).then(
    value => Object.assign(run, { value }),
    error => Object.assign(run, { error }),
  )
  await settle()
  return run
}

const ordered = await start([1, 2, 3], 2)
assert.equal(ordered.calls.length, 2)
ordered.calls[1].resolve('b')
await settle()
assert.equal(ordered.calls.length, 3, 'a slow call holds up the others')
ordered.calls[2].resolve('c')
ordered.calls[0].resolve('a')
await settle()
assert.deepEqual(ordered.value, ['a', 'b', 'c'])

const failing = await start([1, 2, 3, 4, 5], 3)
failing.calls[1].reject(new Error('first'))
await settle()
failing.calls[2].resolve()
await settle()
assert.equal(failing.error, undefined, 'it rejected while a call was running')
failing.calls[0].reject(new Error('second'))
await settle()
assert.equal(failing.error.message, 'first')
assert.equal(failing.calls.length, 3)

assert.deepEqual(await mapLimit([], 2, () => 1), [])
assert.deepEqual(await mapLimit(['a', 'b'], 9, (item, index) => item + index), ['a0', 'b1'])
await assert.rejects(
  mapLimit(['{'], 1, text => JSON.parse(text)),
  SyntaxError,
)
for (const limit of [0, -1, 1.5, Number.NaN])
  await assert.rejects(
    mapLimit([1], limit, () => 1),
    RangeError,
  )
