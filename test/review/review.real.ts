import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv'
import addFormats from 'ajv-formats'
import { expect, test } from 'vitest'
import { REAL_TOOLS } from '../../scripts/real-tools.ts'
import { requireProgram } from '../support/programs.ts'
import { API_KEY, project, says } from '../support/project.ts'
import { desk } from '../tui/support.ts'
import { briefIn, finding, report, repository } from './support.ts'

const headingsIn = run => briefIn(run.model.requests[0]).match(/^=== .*/gm)

test('--base takes all since the fork, also from a remote’s branch, and --commit that commit’s own lines', async () => {
  const here = repository({
    'a.js': 'one\ntwo\nthree\n',
    'gone.js': 'x\n',
    'link.js': 'x\ny\n',
    'old.js': 'same\n'.repeat(9),
  })
  here.git('checkout', '-qb', 'topic')
  here.git('mv', 'old.js', 'née "new".js')
  for (const name of ['gone.js', 'link.js']) rmSync(join(here.cwd, name))
  symlinkSync('a.js', join(here.cwd, 'link.js'))
  here.write('z.js', '1\n2\n3\n4\n')
  const commit = here.commit('Second')
  here.git('checkout', '-q', 'main')
  here.write('elsewhere.js', 'x\n')
  here.git('update-ref', 'refs/remotes/origin/trunk', here.commit('On main'))
  here.git('checkout', '-q', 'topic')
  here.git('pack-refs', '--all')
  here.write('z.js', '1\n')
  here.write('a.js', 'changed\n')

  const committed = ['=== gone.js (deleted)', '=== link.js', '=== née "new".js (renamed from old.js)', '=== z.js (new)']
  const branch = await here.review(['--base', 'trunk'], report(finding('z.js', 4)))
  expect(headingsIn(branch)).toEqual(['=== a.js', ...committed])
  expect(branch.stdout).toContain('[high] Not located: the model named z.js:4')
  const one = await here.review(['--commit', commit.slice(0, 8), '--fail-on', 'high'], report(finding('z.js', 4)))
  expect(headingsIn(one)).toEqual(committed)
  expect(briefIn(one.model.requests[0])).toContain('=== z.js (new)\n@@\n1\t+1\n2\t+2\n3\t+3\n4\t+4')
  expect([one.code, one.stdout]).toEqual([4, expect.stringContaining('[high] z.js:4\n  Wrong in')])
  const root = await here.review(['--commit', 'main~1', '--fail-on', 'high'], report(finding('a.js', 1, 'medium')))
  expect([root.code, headingsIn(root).length]).toEqual([0, 4])
})

test('its SARIF passes the standard’s own schema, with paths from the top of the repository', async context => {
  const schema = join(REAL_TOOLS.sarif, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json')
  requireProgram(context, 'ls', [schema])
  const here = repository({ 'pkg/a b.js': 'one\n', 'other.js': 'x\n' })
  for (const path of ['pkg/a b.js', 'other.js']) here.write(path, 'two\n')
  here.write('pkg/pic.bin', '\0\0')
  const script = report(
    finding('a b.js', 1, 'critical', 'See [this](x).'),
    finding('a b.js', 9),
    finding('no.js', 1, 'low'),
  )
  const run = await here.review(['--format', 'sarif', '--cwd', 'pkg'], script)
  const sarif = JSON.parse(run.stdout)
  const { $schema, id, ...rules } = JSON.parse(readFileSync(schema, 'utf8'))
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(rules)
  expect([validate(sarif), validate.errors]).toEqual([true, null])
  expect(validate({ ...sarif, runs: [{}] })).toBe(false)
  const artifactLocation = { uri: 'pkg/a%20b.js' }
  expect(sarif.runs[0].results.map(({ level, locations }) => [level, locations?.[0].physicalLocation])).toEqual([
    ['error', { artifactLocation, region: { startLine: 1 } }],
    ['error', { artifactLocation }],
    ['note', undefined],
  ])
  expect(run.stdout).toContain('pic.bin was not reviewed, since it is binary')
  expect(headingsIn(run)).toEqual(['=== a b.js'])
})

test('a large diff is split into fresh contexts, and a part that fails is no clean review', async () => {
  const here = repository()
  for (const name of ['b', 'c', 'd']) here.write(`${name}.js`, `const ${name} = 'some words'\n`.repeat(500))
  const script = [...report(finding('b.js', 500)), ...report(), says('Looks fine.'), says('Really.')]
  const run = await here.review(['--json', '--context', '20k'], script)
  const { parts, findings, problem } = JSON.parse(run.stdout)
  expect([run.code, parts, findings.length]).toEqual([1, 3, 1])
  expect(problem).toMatch(/^The review is incomplete, from part 3 of 3 on. The model did not report/)
  expect(JSON.stringify(run.model.requests[2])).not.toContain('const b')
})

test('it obeys none of the repository’s config, and shows the model no hidden file or key', async () => {
  const here = repository({ '.gitattributes': '*.js -diff filter=x\n*.txt diff=x\n', 'a.js': '1\n', 'b.txt': '1\n' })
  for (const key of ['core.fsmonitor', 'filter.x.clean', 'diff.x.textconv', 'diff.external']) {
    here.git('config', key, `touch ${here.root}/ran`)
  }
  for (const path of ['a.js', 'b.txt', '.env']) here.write(path, `${path} ${API_KEY}\n`)
  const run = await here.review(['--deny', 'read(.env)'], report())
  expect(headingsIn(run)).toEqual(['=== a.js', '=== b.txt'])
  expect(JSON.stringify(run.model.requests)).not.toContain(API_KEY)
  expect(run.stdout).toMatch(/no findings\.\n\n\.env was not reviewed, since the model may not read it/)
  expect(here.exists('../ran')).toBe(false)
})

test('with nothing to review it asks no model, and bad input names its cause', async () => {
  const here = repository()
  const clean = await here.review([], [])
  expect([clean.code, clean.stdout]).toEqual([0, 'There is nothing to review in the uncommitted work.\n'])
  here.git('commit', '-q', '--allow-empty', '-m', 'Second')
  here.git('clone', '-q', '--depth=1', `file://${here.cwd}`, '../shallow')
  const errorOf = async (args: string[], place = here) => (await place.run(['review', ...args])).stderr
  expect(await errorOf(['--base=--output=x'])).toContain('no branch or commit "--output=x"')
  expect(await errorOf(['--base', 'main', '--commit', 'HEAD'])).toContain('either --base or --commit')
  expect(await errorOf(['--commit', 'HEAD', '--cwd', '../shallow'])).toContain('git fetch --unshallow')
  expect(await errorOf([], project())).toContain('not in a git repository')
})

test('/review sees nothing of the conversation, and the model then knows its findings', async context => {
  const d = await desk(context, [says('Hello.'), ...report(finding('a.js', 1)), says('Mended.')], { 'a.js': '1\n' })
  d.git('init', '-q')
  const tui = d.open(['--trust', 'EARLIER-WORDS'])
  await tui.shows('Hello.')
  await tui.idle()
  await tui.enter('/review mind the locks')
  await tui.shows(/\[high\] a\.js:1\n +Wrong in/)
  await tui.enter('mend it')
  await tui.shows('Mended.')
  expect(JSON.stringify(d.model.requests[1])).not.toContain('EARLIER-WORDS')
  expect(briefIn(d.model.requests[1])).toContain('mind the locks')
  expect(d.sent().at(-2)).toContain('Wrong in a.js:1')
})

test('a correction replaces only the finding that was not located', async () => {
  const here = repository({ 'a.js': 'one\n', 'b.js': 'one\n', 'c.js': 'one\n' })
  for (const file of ['a.js', 'b.js', 'c.js']) here.write(file, 'two\n')
  const same = (file: string, line: number) => finding(file, line, 'high', 'Missing await')
  const [first] = report(same('a.js', 1), same('b.js', 9), finding('c.js', 9))
  const run = await here.review(['--json'], [first, ...report(same('b.js', 1), finding('c.js', 1))])
  expect(JSON.parse(run.stdout).findings.map(({ file, line }) => `${file}:${line}`)).toEqual([
    'a.js:1',
    'b.js:1',
    'c.js:1',
  ])
})

test('no change passes unseen: a name that is not UTF-8, a staged change undone on disk, a commit given as words', async () => {
  const here = repository()
  const latin = Buffer.concat([Buffer.from(`${here.cwd}/caf`), Buffer.of(0xe9)])
  writeFileSync(latin, 'first\n')
  here.commit('Second')
  here.write('a.js', 'staged\n')
  here.git('add', 'a.js')
  here.write('a.js', 'one\ntwo\nthree\n')
  writeFileSync(latin, 'first\nsecond\n')
  const run = await here.review([], report())
  expect(briefIn(run.model.requests[0])).toContain('+second')
  expect(run.stdout).toContain('a.js was not reviewed, since its staged change is undone on disk.')
  const mistaken = await here.review(['HEAD~1'], [])
  expect([mistaken.code, mistaken.stderr]).toEqual([1, expect.stringContaining('Put --base or --commit before it')])
})
