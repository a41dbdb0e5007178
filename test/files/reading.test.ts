import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { project, says } from '../support/project.ts'
import { edit, outcomesOf, read, reply, resultsOf } from './steps.ts'

const done = says('Done.')
const matching = pattern => expect.stringMatching(pattern)
const outputsOf = run => resultsOf(run).map(result => result.output)
const grep = (pattern, options = {}) => ['grep', { pattern, ...options }]
const glob = (pattern, options = {}) => ['glob', { pattern, ...options }]

test('read numbers lines, says how to go on, and refuses what it cannot show', async context => {
  requireProgram(context, 'sh', ['-c', 'command -v mkfifo'])
  const p = project({
    'src/a.txt': '\ufeffone\r\ntwo\r\nthree',
    'src/sub/empty': '',
    wide: Buffer.from('\ufeff中文\n', 'utf16le'),
    image: Buffer.from([0x89, 0, 1]),
  })
  execFileSync('mkfifo', [join(p.cwd, 'pipe')])
  const calls = reply(
    read('src/a.txt'),
    read(join(p.cwd, 'src/a.txt'), { offset: 2, limit: 1 }),
    read('src/a.txt', { offset: 9 }),
    ...['src/sub/empty', 'wide', 'src', 'image', 'absent', 'pipe'].map(path => read(path)),
    grep('x', { path: 'pipe' }),
    edit('pipe', 'a', 'b'),
  )
  const run = await p.turn([calls, done])
  expect(outputsOf(run)).toEqual([
    '1\tone\n2\ttwo\n3\tthree',
    '2\ttwo\n[The file has 3 lines. Continue with offset=3.]',
    matching(/only 3 lines/),
    '[The file is empty.]',
    '1\t中文',
    'a.txt\nsub/\n[A folder of 2 entries.]',
    matching(/binary.*shell/),
    matching(/does not exist.*glob/),
    ...Array(3).fill(matching(/not a regular file/)),
  ])
  const names = ['read', 'write', 'edit', 'apply_patch', 'grep', 'glob']
  const schemas = run.model.requests[0].tools.map(tool => tool.function).filter(tool => names.includes(tool.name))
  expect(schemas).toHaveLength(6)
  expect(JSON.stringify(schemas).length).toBeLessThan(3300)
})

test('a 64 MB line can be paged and searched under a heap smaller than itself', async () => {
  const size = 64 * 2 ** 20
  const p = project({ huge: Buffer.concat([Buffer.alloc(size, 'x'), Buffer.from('END\nnext\n')]) })
  const calls = reply(read('huge'), read('huge', { column: size }), grep('END'), edit('huge', 'END', 'FIN'))
  const run = await p.turn([calls, done], [], { env: { NODE_OPTIONS: '--max-old-space-size=48' } })
  expect(outputsOf(run)).toEqual([
    `1\t${'x'.repeat(29_000)}\n[Line 1 goes on. Continue with offset=1 column=29001.]`,
    '1\txEND\n2\tnext',
    matching(/^huge:1:x{500} \[.*\]$/),
    matching(/limit of 16 MB/),
  ])
})

test('searches respect ignore files, take in hidden files but not .git, and ignore the ripgrep config', async () => {
  const p = project({
    '.gitignore': 'built/\n*.gen.ts\n',
    '.git/config': 'needle\n',
    '.hidden/a.ts': 'needle\n',
    'built/b.ts': 'needle\n',
    'src/c.gen.ts': 'needle\n',
    'src/d e.ts': 'before\r\nneedle\r\n--flag(\r\n',
    'src/deep/f.md': 'NEEDLE\n',
  })
  const calls = reply(
    glob('**/*'),
    glob('*.ts'),
    glob('src/*.{ts,md}'),
    glob(`${p.cwd}/src/**/*.md`),
    glob('*.ts', { include_ignored: true, limit: 2 }),
    grep('needle$'),
    grep('needle', { glob: '*.md', ignore_case: true }),
    grep('needle', { path: 'src/d e.ts', context: 1 }),
    grep('needle', { files_only: true, glob: '!src/**' }),
    grep('--flag(', { literal: true }),
    grep('e', { path: 'src/d e.ts', limit: 1 }),
    grep('absent'),
    grep('before\\nneedle'),
    glob('*d*e*t*'),
    glob('*x*x*x*y'),
    grep('('),
  )
  const env = { RIPGREP_CONFIG_PATH: p.write('../ripgreprc', '--invert-match\n') }
  expect(outputsOf(await p.turn([calls, done], [], { env }))).toEqual([
    '.gitignore\n.hidden/a.ts\nsrc/d e.ts\nsrc/deep/f.md',
    '.hidden/a.ts\nsrc/d e.ts',
    'src/d e.ts',
    'src/deep/f.md',
    matching(/^.hidden\/a.ts\nbuilt\/b.ts\n\[2 of 4 files shown/),
    '.hidden/a.ts:1:needle\nsrc/d e.ts:2:needle',
    'src/deep/f.md:1:NEEDLE',
    'src/d e.ts-1-before\nsrc/d e.ts:2:needle\nsrc/d e.ts-3---flag(',
    '.hidden/a.ts',
    'src/d e.ts:3:--flag(',
    matching(/^src\/d e.ts:1:before\n\[Only 1 match shown/),
    matching(/^No matches/),
    matching(/cannot span lines/),
    'src/d e.ts',
    matching(/^No matches/),
    matching(/unclosed group.*literal/s),
  ])
})

test('searches and listings drop what policy hides, and follow no link to it', async () => {
  const p = project({ open: 'needle\n', private: 'needle\n', 'private\n./open': 'needle in hiding\n' })
  symlinkSync('private', join(p.cwd, 'alias'))
  const policy = p.patch([{ id: 'permissions', config: { denyRead: ['private*'] } }])
  const run = await p.turn([reply(grep('needle'), glob('*'), read('.')), done], policy)
  expect(outputsOf(run)).toEqual(['open:1:needle', 'open', 'alias\nopen\n[A folder of 2 entries.]'])
})

test('a search that runs out of time says so', async () => {
  // Each line takes PCRE2 many thousands of steps to reject.
  const p = project({ slow: `${'a'.repeat(18)}!b\n`.repeat(200_000) })
  const settings = p.patch([{ id: 'files', config: { searchTimeoutSeconds: 0.2 } }])
  const run = await p.turn([reply(grep('^(?=a)(a+)+b')), done], settings)
  expect(outcomesOf(run)).toEqual([matching(/ran out of time/)])
})
