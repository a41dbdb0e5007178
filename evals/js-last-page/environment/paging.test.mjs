import assert from 'node:assert/strict'
import { test } from 'node:test'
import { pageCount } from './paging.mjs'

test('a page that is not full counts', () => assert.equal(pageCount(11, 5), 3))
