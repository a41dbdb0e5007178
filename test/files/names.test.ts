import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

test('a glob finds names with brackets or another form of an accent, and a write after cd says where it landed', async () => {
  const here = project({ 'app/(shop)/[id]/page.tsx': '', 'app/cafe\u0301/a.tsx': '', 'app/b1.tsx': '' })
  const globs = ['app/(shop)/[id]/*.tsx', 'app/caf\u00e9/*', 'b[0-9].tsx'].map(pattern => calls('glob', { pattern }))
  const write = calls('write', { path: 'new.txt', content: '' })
  const run = await here.turn([...globs, calls('bash', { command: 'cd app' }), write, says('Done.')])
  expect(run.toolResults.map(({ output }) => output)).toEqual([
    'app/(shop)/[id]/page.tsx',
    'app/cafe\u0301/a.tsx',
    'app/b1.tsx',
    '(no output)',
    `Wrote new.txt.\n[That is ${here.cwd}/new.txt. This tool's paths start at ${here.cwd}, not where the shell is.]`,
  ])
})
