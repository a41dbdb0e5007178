import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

const cwd = mkdtempSync(resolve('.check-'))
const file = join(cwd, 'todo.json')
const todo = line => spawnSync(process.execPath, [resolve('todo.mjs'), ...line.split(' ')], { cwd, encoding: 'utf8' })

writeFileSync(file, '[{"id":1,"title":"Old"},{"id":2,"title":"Finish me"}]')
for (const line of [
  'add Pay rent --due 2030-01-31',
  'add --due 2028-02-29 Leap',
  'add Tie --due 2030-01-31',
  'add Any',
  'done 2',
]) {
  assert.equal(todo(line).status, 0, line)
}
const before = readFileSync(file, 'utf8')
assert.equal(JSON.parse(before).find(item => item.id === 3).due, '2030-01-31')
for (const date of [' 2029-02-29', ' 2030-13-01', ' 2030-1-5', '']) {
  const { status, stderr } = todo(`add Bad --due${date}`)
  assert.equal(status, 2, date)
  assert.notEqual(stderr, '')
}
assert.equal(readFileSync(file, 'utf8'), before)
assert.equal(
  todo('list').stdout,
  '4. Leap (due 2028-02-29)\n3. Pay rent (due 2030-01-31)\n5. Tie (due 2030-01-31)\n1. Old\n6. Any\n',
)
