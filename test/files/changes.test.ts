import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, says } from '../support/project.ts'
import { edit, outcomesOf, patch, read, reply, resultsOf, write } from './steps.ts'

const done = says('Done.')
const matching = pattern => expect.stringMatching(pattern)
const latin1 = text => Buffer.from(text, 'latin1')
const utf16 = text => Buffer.from(`\ufeff${text}`, 'utf16le')
const detailsOf = (p, run) =>
  p
    .events(run.result.sessionId)
    .filter(event => event.type === 'tool.result')
    .map(event => event.data.details)

test('CRLF, CR, tabs and loosely matched neighbours keep their bytes, and the diff shows the real ones', async () => {
  const p = project({
    'crlf.txt': 'one\r\ntwo\r\nthree\r\nlast\n',
    'mac.csv': 'a\rb\r',
    'main.go': 'func f() {\n\tif x {\n\t\treturn 1\n\t}\n}\n',
    'notes.md': '“far”  \nsay “hi” \nold\nend – \n',
  })
  const run = await p.turn([
    reply(
      edit('crlf.txt', 'one\ntwo', '1\n1.5\n2'),
      edit('main.go', '    if x {\n        return 1', '    if x {\n        log()\n        return 2'),
      edit('notes.md', 'say "hi"\nold', 'say "hi"\nnew'),
      edit('mac.csv', 'a', '1\n2'),
      patch('*** Update File: mac.csv', '+c'),
    ),
    done,
  ])
  expect(outcomesOf(run)).toEqual(Array(5).fill('ok'))
  expect(p.read('mac.csv')).toBe('1\r2\rb\rc\r')
  expect(p.read('crlf.txt')).toBe('1\r\n1.5\r\n2\r\nthree\r\nlast\n')
  expect(p.read('main.go')).toBe('func f() {\n\tif x {\n\t\tlog()\n\t\treturn 2\n\t}\n}\n')
  expect(p.read('notes.md')).toBe('“far”  \nsay “hi” \nnew\nend – \n')
  expect(detailsOf(p, run)[2]).toEqual({
    summary: '+1 -1',
    diff: '--- a/notes.md\n+++ b/notes.md\n@@ -1,4 +1,4 @@\n “far”  \n say “hi” \n-old\n+new\n end – \n',
    changedFiles: [join(p.cwd, 'notes.md')],
  })
})

test('bytes that are not UTF-8 survive, or the change is refused', async () => {
  const p = project({
    western: latin1('a = 1\ncaf\xe9\n'),
    chinese: latin1('a = 1\n\xd6\xd0\xce\xc4\n'),
    wide: utf16('a = 1\r\n中文\r\n'),
    image: latin1('a = 1\0\x89'),
  })
  const run = await p.turn([
    reply(
      edit('western', 'a = 1', 'a = 2'),
      patch('*** Update File: chinese', '-a = 1', '+a = 2'),
      edit('wide', '中文', '汉\n字'),
      read('western'),
      write('western', 'a = 3\ncaf\ufffd\n'),
      edit('chinese', 'a = 2', 'a = "é"'),
      edit('image', 'a = 1', 'a = 2'),
    ),
    done,
  ])
  const notUtf8 = matching(/not UTF-8.*iconv/)
  expect(outcomesOf(run)).toEqual(['ok', 'ok', 'ok', 'ok', notUtf8, notUtf8, matching(/binary/)])
  expect(p.bytes('western')).toEqual(latin1('a = 2\ncaf\xe9\n'))
  expect(p.bytes('chinese')).toEqual(latin1('a = 2\n\xd6\xd0\xce\xc4\n'))
  expect(p.bytes('wide')).toEqual(utf16('a = 1\r\n汉\r\n字\r\n'))
})

test("a stale write never erases the user's change, even after a resume; a new timestamp is no change", async () => {
  const p = project({ changed: 'a\n', touched: 'a\n', paged: 'a\nb\n' })
  const first = await p.turn([reply(read('changed'), read('touched'), read('paged', { limit: 1 })), done])
  p.write('changed', 'a\nmine\n')
  p.write('paged', 'mine\nb\n')
  fs.utimesSync(join(p.cwd, 'touched'), 1, 1)
  const calls = reply(
    write('changed', 'b\n'),
    patch('*** Delete File: changed'),
    edit('changed', 'a\n', 'edited\n'),
    write('changed', 'b\n'),
    write('touched', 'b\n'),
    write('touched', 'c\n'),
    read('paged', { offset: 2 }),
    write('paged', 'a\nc\n'),
  )
  const run = await p.turn([calls, done], ['--resume', first.result.sessionId])
  const stale = matching(/changed since you read it\. Read it again/)
  expect(outcomesOf(run)).toEqual([stale, stale, 'ok', stale, 'ok', 'ok', 'ok', matching(/only part.*offset=1/)])
  expect(['changed', 'touched', 'paged'].map(p.read)).toEqual(['edited\nmine\n', 'c\n', 'mine\nb\n'])
})

test('a whole file is replaced only once all of it has been read, and keeps its conventions', async () => {
  const p = project({ kept: 'mine\n', other: 'x\n', windows: '\ufeffa\r\nb\r\n', empty: '' })
  const calls = reply(
    write('kept', 'new\n'),
    patch('*** Add File: kept', '+new'),
    patch('*** Update File: other', '*** Move to: kept'),
    edit('kept', '', 'new\n'),
    read('windows', { limit: 1 }),
    write('windows', 'c\n'),
    read('windows', { offset: 2 }),
    write('windows', 'c\nd\n'),
    write('empty', 'new\n'),
    write('deep/er/file', ''),
  )
  const unread = matching(/kept already exists, and you have not read it/)
  const refused = [unread, unread, unread, matching(/old_string is empty/)]
  const outcomes = outcomesOf(await p.turn([calls, done]))
  expect(outcomes).toEqual([...refused, 'ok', matching(/only part.*offset=2/), 'ok', 'ok', 'ok', 'ok'])
  const contents = ['kept', 'other', 'windows', 'empty', 'deep/er/file'].map(p.read)
  expect(contents).toEqual(['mine\n', 'x\n', '\ufeffc\r\nd\r\n', 'new\n', ''])
})

test('modes, symbolic links and hard links survive', async () => {
  const p = project({ script: 'a\n', target: 'a\n', first: 'a long line\n', moved: 'a\n' })
  const at = name => join(p.cwd, name)
  for (const name of ['script', 'moved']) fs.chmodSync(at(name), 0o751)
  for (const name of ['link', 'doomed']) fs.symlinkSync('target', at(name))
  fs.symlinkSync('born', at('dangling'))
  fs.linkSync(at('first'), at('second'))
  const calls = reply(
    edit('script', 'a', 'b'),
    edit('link', 'a', 'b'),
    edit('first', 'a long line', 'b'),
    write('dangling', 'b\n'),
    patch('*** Delete File: doomed', '*** Update File: moved', '*** Move to: bin/moved', '-a', '+b'),
    patch('*** Delete File: link', '*** Add File: link', '+c'),
  )
  const run = await p.turn([calls, done])
  expect(outcomesOf(run)).toEqual([...Array(5).fill('ok'), matching(/two patches/)])
  expect(resultsOf(run)[4].output).toBe('Success. Updated the following files:\nD doomed\nM bin/moved')
  expect(['script', 'target', 'second', 'born', 'bin/moved'].map(p.read)).toEqual(Array(5).fill('b\n'))
  expect(['script', 'bin/moved'].map(name => fs.statSync(at(name)).mode & 0o777)).toEqual([0o751, 0o751])
  expect(fs.readlinkSync(at('link'))).toBe('target')
  expect(fs.readdirSync(p.cwd).sort().join(' ')).toBe('bin born dangling first link script second target')
})

test('a patch changes all of its files or none, even when a late write fails', async () => {
  const p = project({ a: 'a\n', b: 'b\n' })
  const start = ['*** Update File: a', '-a', '+A', '*** Delete File: b', '*** Add File: new/file', '+x']
  const calls = reply(
    patch(...start, '*** Update File: a', '-absent', '+x'),
    patch(...start, '*** Add File: new/file/below', '+x'),
    patch(...start, '*** Add File: folder/'),
  )
  const outcomes = outcomesOf(await p.turn([calls, done]))
  expect(outcomes).toEqual([
    matching(/No file was changed.*Chunk 1/),
    matching(/new\/file\/below.*No file was changed/),
    matching(/folder\/ names a folder/),
  ])
  expect(fs.readdirSync(p.cwd).sort()).toEqual(['a', 'b'])
  expect(['a', 'b'].map(p.read)).toEqual(['a\n', 'b\n'])
})

test('policy sees real paths and the diff, a denied call quotes nothing, and a link moved meanwhile is refused', async () => {
  const p = project({ private: 'token = hunter2\n', safe: 'a\n', other: 'a\n' })
  fs.symlinkSync('private', join(p.cwd, 'alias'))
  fs.symlinkSync('safe', join(p.cwd, 'link'))
  const guard = p.plugin(
    'guard',
    `import fs from 'node:fs'
    export default { needs: ['tools'], setup({ tools, host }) {
      tools.hooks.guard.tap('guard', ({ action }) => {
        if (action.reads[0].endsWith('/private')) return { decision: 'deny', reason: 'It is private.' }
        fs.writeFileSync(host.workspace + '/action.json', JSON.stringify(action))
        fs.unlinkSync(host.workspace + '/link')
        fs.symlinkSync('other', host.workspace + '/link')
      })
    } }`,
  )
  const run = await p.turn([reply(edit('alias', 'token = ?\nx', 'y'), edit('link', 'a', 'b')), done], guard)
  expect(outcomesOf(run)).toEqual([matching(/It is private/), matching(/leads somewhere else/)])
  expect(JSON.stringify(run.model.requests)).not.toContain('hunter2')
  expect(JSON.parse(p.read('action.json'))).toMatchObject({
    effect: 'write',
    writes: [join(p.cwd, 'safe')],
    preview: '--- a/safe\n+++ b/safe\n@@ -1,1 +1,1 @@\n-a\n+b\n',
  })
  expect(['safe', 'other'].map(p.read)).toEqual(['a\n', 'a\n'])
})

test('what changes while a call waits for its approval is neither erased nor changed unseen', async () => {
  const p = project({ notes: 'a\n' })
  const user = p.plugin(
    'user',
    `import fs from 'node:fs'
    export default { needs: ['tools'], setup({ tools }) {
      tools.hooks.guard.tap('user', ({ name, action }) => {
        if (action.writes) fs.appendFileSync(action.writes[0], 'during ' + name + '\\n')
      })
    } }`,
  )
  const run = await p.turn([reply(read('notes'), write('notes', 'b\n'), edit('notes', 'during edit', '')), done], user)
  expect(outcomesOf(run)).toEqual(['ok', matching(/changed since you read it/), matching(/without its diff/)])
  expect(p.read('notes')).toBe('a\nduring write\nduring edit\n')
})
