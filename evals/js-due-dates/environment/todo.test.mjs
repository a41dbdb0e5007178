import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { test } from 'node:test'

test('a date is listed', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'todo-'))
  const todo = (...args) => execFileSync(process.execPath, [resolve('todo.mjs'), ...args], { cwd, encoding: 'utf8' })
  todo('add', 'Pay', 'rent', '--due', '2030-01-31')
  assert.equal(todo('list'), '1. Pay rent (due 2030-01-31)\n')
})
