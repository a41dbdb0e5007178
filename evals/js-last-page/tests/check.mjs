import assert from 'node:assert/strict'

const { pageCount, pageOf } = await import(`${process.cwd()}/paging.mjs`)

assert.deepEqual(
  [0, 1, 5, 6, 10, 11, 14].map(total => pageCount(total, 5)),
  [0, 1, 1, 2, 2, 3, 3],
)
assert.equal(pageCount(7, 1), 7)
assert.deepEqual(pageOf([1, 2, 3, 4, 5], 2, 2), [3, 4])
assert.deepEqual(pageOf([1, 2, 3, 4, 5], 3, 2), [5])
