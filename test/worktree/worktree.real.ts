import { expect, test } from 'vitest'
import { repository } from '../review/support.ts'
import { calls, project, says } from '../support/project.ts'
import { desk } from '../tui/support.ts'

const commitAs = (name: string) => [
  calls('bash', {
    command: `echo ${name} > b.txt; git add b.txt; git -c user.name=T -c user.email=t@example.com commit -qm ${name}`,
  }),
  says('Done.'),
]

test('two sessions commit side by side on branches of their own, and the user’s files stay as they are', async () => {
  const here = repository({ 'pkg/a.txt': 'a\n' })
  here.write('pkg/a.txt', 'unsaved work\n')
  await here.run(['trust', 'add', '--yes'])
  const exec = (name: string, flags: string[]) =>
    here.run(['exec', '--json', ...flags, 'Go.'], { script: commitAs(name), cwd: `${here.cwd}/pkg` })
  const [one, two] = await Promise.all([exec('one', ['--worktree']), exec('two', ['--branch', 'fix/two'])])

  expect(one.records[0].cwd).toMatch(/\/workspace\.worktrees\/[\d-]{11}\w{6}\/pkg$/)
  expect(two.notices[0]).toMatch(/^Working in .*\/workspace\.worktrees\/fix-two\/pkg, on the new branch fix\/two/)
  expect(here.git('for-each-ref', '--format=%(subject)', 'refs/heads')).toBe('one\ntwo\nFirst\n')
  expect(here.git('status', '--porcelain', '--branch')).toBe('## main\n M pkg/a.txt\n')
  const resumed = await here.run(['exec', '--json', '--resume', two.result.sessionId, 'More.'], {
    script: [says('Yes.')],
  })
  expect(resumed.records[0].cwd).toBe(two.records[0].cwd)
})

test('the TUI opens in the worktree, and asks for no trust again', async context => {
  const d = await desk(context, [calls('write', { path: 'b.txt', content: 'x' }), says('Done.')], { 'a.txt': 'a' })
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'First'],
  ])
    d.git(...args)
  await d.open(['--trust', '--branch', 'side', 'go']).shows(/Done\./)
  expect([d.exists('b.txt'), d.exists('../workspace.worktrees/side/b.txt')]).toEqual([false, true])
})

test('what cannot have a worktree is told why, and gets no branch', async () => {
  const here = repository()
  const errorOf = async (args: string[], place = here) => (await place.run(['exec', ...args, 'Go.'])).stderr
  expect(await errorOf(['--worktree'])).toContain('needs a trusted folder')
  expect(await errorOf(['--trust', '--branch', 'main'])).toContain("'main' already exists")
  expect(await errorOf(['--branch', 'a..b'])).toContain('not a valid branch name')
  expect(await errorOf(['--worktree', '--continue'])).toContain('only for a new session')
  expect(await errorOf(['--trust', '--worktree'], project())).toContain('not in a git repository')
  expect(here.git('branch')).toBe('* main\n')
})
