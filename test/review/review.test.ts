import { expect, test } from 'vitest'
import { partsOf } from '../../plugins/review/parts.ts'
import { calls } from '../support/project.ts'
import { briefIn, finding, report, repository } from './support.ts'

test('it reviews uncommitted work read-only, and a finding at no real line is not located', async () => {
  const here = repository()
  here.write('a.js', 'one\n2\nthree\n')
  here.write('new file.js', 'fresh\n')
  const status = here.git('status', '--porcelain')
  const findings = [finding('./a.js', 2, 'low'), finding('a.js', 4), finding('ghost.js', 1, 'critical')]
  const script = [calls('bash', { command: 'sh -c "$(echo rm a.js)"' }), ...report(...findings)]
  const run = await here.review(['--json', '--trust'], script)
  const [first] = run.model.requests

  expect(briefIn(first)).toContain(
    '=== a.js\n@@\n1\t one\n\t-two\n2\t+2\n3\t three\n=== new file.js (new)\n@@\n1\t+fresh',
  )
  expect(first.tools.map(tool => tool.function.name)).toEqual(['bash', 'glob', 'grep', 'read', 'report_findings'])
  expect(here.git('status', '--porcelain')).toBe(status)
  expect([run.code, JSON.parse(run.stdout).findings]).toEqual([
    0,
    [
      { ...findings[2], file: null, line: null, located: false, claimed: 'ghost.js:1' },
      { ...findings[1], line: null, located: false, claimed: 'a.js:4' },
      { ...findings[0], file: 'a.js', located: true },
    ],
  ])
})

test('a diff is split between files where it can be, and no line is lost or misnumbered', () => {
  const added = (count: number) => `@@ -0,0 +1,${count} @@\n${'+五五五\n'.repeat(count)}`
  const parts = partsOf(
    [20, 50, 400, 1].map(count => ({ file: `f${count}`, hunks: added(count) })),
    1000,
  )
  expect(Math.max(...parts.map(part => Buffer.byteLength(part)))).toBeLessThanOrEqual(1000)
  expect(parts.filter(part => part.includes('=== f50'))).toHaveLength(1)
  expect(parts.every(part => part.startsWith('=== f'))).toBe(true)
  const upTo = (count: number) => Array.from({ length: count }, (_, at) => `${at + 1}`)
  expect(parts.join('').match(/^\d+/gm)).toEqual([20, 50, 400, 1].flatMap(upTo))
})
