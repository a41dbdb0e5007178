import { mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { at, openToRead } from '../../lib/pinned.ts'
import { userHome } from '../../lib/real-path.ts'
import { readCommand } from '../../lib/shell/read-command.ts'
import { looksSecret } from '../../plugins/permissions/environment.ts'
import { grantPattern } from '../../plugins/permissions/grant-pattern.ts'
import { begin } from '../../plugins/transactions/commit.ts'
import { temporaryFolder } from '../support/project.ts'

test('secret-looking variables', () => {
  const secret = ['GH_TOKEN', 'AWS_ACCESS_KEY_ID', 'PGPASSWORD', 'MYSQL_PWD', 'stripe_key', 'npm_config__authToken']
  const plain = ['PATH', 'PWD', 'OLDPWD', 'GIT_AUTHOR_NAME', 'TOKENIZERS_PARALLELISM', 'KEYBOARD', 'GIT_CONFIG_KEY_0']
  expect([...secret, ...plain].filter(name => looksSecret({ name, value: 'x' }))).toEqual(secret)
  expect(looksSecret({ name: 'DATABASE_URL', value: 'postgres://me:pw@db/app' })).toBe(true)
  expect(looksSecret({ name: 'DATABASE_URL', value: 'postgres://db:5432/app' })).toBe(false)
})

test.each([
  ['npm test -- --watch', 'npm test *'],
  ['npm run build', 'npm run build *'],
  ['ls -la', 'ls *'],
  ['git', 'git'],
  ['git -c a=b log', 'git -c a=b log'],
  ['rm *.log', 'rm \\*.log'],
  ['bash script.sh', 'bash script.sh'],
  ['python3.12 -c "print(1 + 2)"', "python3.12 -c 'print(1 + 2)'"],
])('the grant for %s is %s', (command, pattern) => {
  const [{ assignments, words }] = readCommand(command, temporaryFolder()).commands
  expect(grantPattern(assignments, words)).toBe(pattern)
})

test.each([
  ['rsync -t a b', '/no-such-folder/b'],
  ['cp -t b a', '/no-such-folder/b'],
  ['dd if=a of=~/b', join(userHome(), 'b')],
  ['sed -i s/a/b/ c', '/no-such-folder/c'],
  ['sed -i --expression=s/a/b/ c', '/no-such-folder/c'],
])('%s writes to %s', (command, path) => {
  expect(readCommand(command, '/no-such-folder').writes.flatMap(({ paths }) => paths)).toEqual([path])
})

function swappable() {
  const root = temporaryFolder()
  const [inside, outside] = [join(root, 'inside'), join(root, 'outside')]
  for (const folder of [inside, outside]) mkdirSync(folder)
  writeFileSync(join(outside, 'a'), 'private')
  function swap() {
    renameSync(inside, join(root, 'moved'))
    symlinkSync(outside, inside)
  }
  return { root, inside, outside, swap }
}

test('a folder swapped for a link after the check is neither read nor changed', () => {
  const { root, inside, outside, swap } = swappable()
  swap()
  const content = () => Buffer.from('new')
  const { commit } = begin({ home: root, folder: join(root, 'unfinished'), hostId: 'test' })
  expect(() => openToRead(join(inside, 'a'))).toThrow(/leads somewhere else/)
  for (const [name, change] of [
    ['a', { content }],
    ['a', {}],
    ['b', { content }],
    ['c/d', { content }],
  ]) {
    expect(() => commit({ what: 'a test', changes: [{ path: join(inside, name), ...change }] })).toThrow(
      /leads somewhere else|is a link/,
    )
  }
  expect(readdirSync(outside)).toEqual(['a'])
})

test.runIf(process.platform === 'linux')('a swap in the middle of a write does not redirect it', () => {
  const { root, inside, outside, swap } = swappable()
  at(join(inside, 'b'), pinned => {
    swap()
    writeFileSync(pinned, '')
  })
  expect([readdirSync(outside), readdirSync(join(root, 'moved'))]).toEqual([['a'], ['b']])
})
