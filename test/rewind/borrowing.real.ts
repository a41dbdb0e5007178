import { randomBytes } from 'node:crypto'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readIndex } from '../../plugins/rewind/index-file.ts'
import { calls, project, says } from '../support/project.ts'
import { bash, conversation, type Project, shell, storedText, treeAt } from './support.ts'

/** The pause lets the index be newer than the files, as it is once a user has run `git status`. */
const SETTLE = 'sleep 0.02; git update-index -q --really-refresh; touch .git/index'
const COMMIT = `git init -q; git add -A; git commit -qm First; git gc -q; ${SETTLE}`
const FORGET =
  'git checkout -q --orphan fresh; git rm -rfq --cached .; git commit -qm Fresh --allow-empty; git branch -D $(git branch | grep -v fresh); git reflog expire --expire=now --all; git gc -q --prune=now'
const UNCONFINED = ['--access', 'full-access']

const repositoryIn = (p: Project) =>
  join(
    p.home,
    'snapshots',
    readdirSync(join(p.home, 'snapshots')).find(name => name.endsWith('.git')),
  )

test('copies no clean file, and restores each byte for byte after the history has been pruned', async () => {
  const p = project({
    '.gitattributes': '*.crlf text eol=crlf\n*.rot filter=rot\n*.id ident\n*.auto text=auto\n',
    'plain.txt': 'plain\n',
    'idle.txt': 'never-touched\n',
    'a.crlf': 'one\ntwo\n',
    'a.rot': 'secret\n',
    'a.id': '$Id$\n',
    'a.auto': 'typed\r\nso\r\n',
    'dirty.txt': 'clean\n',
    'assumed.txt': 'clean\n',
    '../user/.gitconfig': '[filter "rot"]\nclean = tr a-z n-za-m\nsmudge = tr a-z n-za-m\n',
  })
  shell(p, `${COMMIT}; rm a.crlf a.id a.rot; git checkout -q .; ${SETTLE}`)
  shell(p, 'git update-index --assume-unchanged assumed.txt; echo dirty | tee dirty.txt assumed.txt')
  const before = treeAt(p.cwd)
  expect(p.read('a.crlf')).toBe('one\r\ntwo\r\n')
  const { say } = conversation(p)
  await say('Change', bash('rm a.crlf a.rot; echo new | tee plain.txt a.id a.auto dirty.txt assumed.txt'))
  expect(storedText(p)).not.toContain('never-touched')
  shell(p, FORGET)
  await say('/rewind 1 files --yes')
  expect(treeAt(p.cwd)).toEqual(before)

  // What was borrowed and has since been pruned is copied before the next turn can change it.
  await say('Delete', bash('rm idle.txt'))
  await say('/rewind 2 files --yes')
  expect(treeAt(p.cwd)).toEqual(before)
})

test('a turn that deletes the repository itself can be rewound, in a subfolder and a submodule too', async () => {
  const p = project({
    'app/a.txt': 'a\n',
    'app/idle': 'never-touched\n',
    'other.txt': 'o\n',
    '../lib/b.txt': 'b\n',
    '../lib/idle': 'never-touched either\n',
  })
  shell(
    p,
    `(cd ../lib; ${COMMIT}); git init -q; git -c protocol.file.allow=always submodule add -q "$PWD/../lib" app/lib`,
  )
  shell(
    p,
    `git config index.version 4; git update-index --index-version 4; ${COMMIT}; cd app/lib; sleep 0.02; touch ../../.git/modules/app/lib/index`,
  )
  const { say } = conversation(p, UNCONFINED, join(p.cwd, 'app'))
  await say('Delete', bash('rm -rf ../.git a.txt lib/b.txt'))
  expect([p.exists('.git'), p.exists('app/a.txt')]).toEqual([false, false])
  expect(storedText(p)).not.toContain('never-touched')
  await say('/rewind 1 files --yes')
  expect(['app/a.txt', 'app/lib/b.txt'].map(p.read)).toEqual(['a\n', 'b\n'])
})

test('old bytes that could only be borrowed, and went with the repository, are named', async () => {
  const p = project(Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`many/${at}`, `loose ${at}\n`])))
  shell(p, `git init -q; git add -A; ${SETTLE}`)
  const { say, changed } = conversation(p, UNCONFINED)
  await say('One', bash('rm many/1'))
  await say('Two', bash('rm -rf .git; echo new > many/2'))
  expect(changed()).toEqual([['many/1'], ['many/2']])
  expect((await say('/rewind 1 files --yes')).stdout).toMatch(/no snapshot has them:\\n {2}many\/2/)
  expect(['many/1', 'many/2'].map(p.read)).toEqual(['loose 1\n', 'new\n'])
})

test('a stored copy that is damaged is not restored', async () => {
  const p = project({ 'a.txt': 'a\n', 'b.txt': 'b\n' })
  const { say } = conversation(p)
  await say('Change', bash('echo new | tee a.txt b.txt'))
  const object = (text: string) =>
    shell(p, `echo ${text} | git hash-object --stdin`)
      .trim()
      .replace(/^../, `${repositoryIn(p)}/objects/$&/`)
  shell(p, `cp -f ${object('a')} ${object('b')}`)
  expect((await say('/rewind 1 files --yes')).stdout).toMatch(
    /b.txt \(its stored copy is damaged\). No file was changed/,
  )
  expect(['a.txt', 'b.txt'].map(p.read)).toEqual(['new\n', 'new\n'])
})

test.runIf(process.platform === 'linux')('restores files whose names are not UTF-8', async () => {
  const p = project()
  const listing = () => shell(p, 'find . -path ./.git -prune -o -type f -exec md5sum {} + | sort | od -c')
  shell(p, `mkdir $'é/d\\xff' -p; echo 1 > $'é/d\\xff/a\\xe9'; ${COMMIT}; echo 2 > $'b\\xe9'; echo 3 > $'b\\xe8'`)
  const before = listing()
  const { say, changed } = conversation(p)
  await say('Change', bash("rm -r é; echo new | tee b* $'c\\xff'"))
  expect(changed()).toEqual([['b\ufffd', 'b\ufffd', 'c\ufffd', 'é/d\ufffd/a\ufffd']])
  await say('/rewind 1 files --yes')
  expect(listing()).toBe(before)
})

test('the first scan of a large repository is made while the model thinks', async () => {
  const p = project(Object.fromEntries(Array.from({ length: 700 }, (_, at) => [`${'long'.repeat(60)}/${at}`, ''])))
  shell(p, COMMIT)
  const run = await p.turn(async () => {
    await expect.poll(() => readIndex(join(repositoryIn(p), 'index')).length).toBe(700)
    return says('Done.')
  })
  expect(run.result.reason).toBe('completed')
})

test('a scan that runs out of time keeps what it has copied, and leaves no half-written pack', async () => {
  const p = project(Object.fromEntries(Array.from({ length: 700 }, (_, at) => [`many/${at}`, `${at}\n`])))
  // Its second batch takes longer than the limit, however fast the machine is.
  const slow = 'case "$*" in *--add*) [ -e "$0.second" ] && sleep 4; touch "$0.second" ;; esac'
  const git = p.write('../bin/git', `#!/bin/sh\n${slow}\nexec ${shell(p, 'command -v git').trim()} "$@"\n`)
  shell(p, `chmod +x ${git}`)
  const env = { PATH: `${join(p.root, 'bin')}:${p.env.PATH}` }
  const run = await p.turn(bash('true'), p.patch([{ id: 'rewind', config: { timeoutSeconds: 3.9 } }]), { env })
  expect(run.notices.join()).toContain('rewind.timeoutSeconds')
  expect(readIndex(join(repositoryIn(p), 'index'))).toHaveLength(600)
  expect(readdirSync(repositoryIn(p), { recursive: true }).join()).not.toContain('tmp_')
  expect((await p.turn(bash('rm many/1'))).result.changedFiles).toEqual(['many/1'])
})

test('the oldest snapshots go once all of them pass the size limit, and the borrowed files stay covered', async () => {
  const p = project({ 'tracked.txt': 'tracked\n' })
  shell(p, COMMIT)
  const { say } = conversation(p, p.patch([{ id: 'rewind', config: { maxStoredBytes: 3_500_000 } }]))
  p.write('big', randomBytes(1e6))
  for (const turn of ['1', '2', '3']) await say(turn, bash('head -c 1000000 /dev/urandom > big'))
  const before = treeAt(p.cwd)
  const last = await say('4', [
    calls('bash', { command: 'rm tracked.txt; head -c 1000000 /dev/urandom > big' }),
    says('Done.'),
  ])
  expect(last.notices).toEqual([])
  const files = readdirSync(repositoryIn(p), { recursive: true }).map(path =>
    statSync(join(repositoryIn(p), String(path))),
  )
  expect(files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0)).toBeLessThan(3_500_000)
  expect((await say('/rewind 1')).stdout).toContain('rewind.maxStoredBytes')
  await say('/rewind 4 files --yes')
  expect(treeAt(p.cwd)).toEqual(before)
})
