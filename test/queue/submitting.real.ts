import { expect, test } from 'vitest'
import { project } from '../support/project.ts'
import { eventually, startGitServer, startPostgres } from './support.ts'
import { queueIn, standInWorker } from './users.ts'

test("a job is for the checkout's remote, commit and folder, with loop's flags and no token", async context => {
  const postgres = await startPostgres(context)
  const { checkout, url, commit, folder } = (await startGitServer()).repository('app', { 'web/a.txt': 'a\n' })
  const queue = queueIn(checkout, postgres)
  checkout.git('remote', 'set-url', 'origin', url.replace('//', '//ann:s3cret-token@'))
  checkout.write('web/a.txt', 'edited\n')

  const flags = [
    '--test-cmd',
    'npm test',
    '--attempts',
    '2',
    '--access',
    'read-only',
    '--max-cost',
    '1',
    '--push',
    'new',
  ]
  const first = await queue(['submit', ...flags, '--json', 'now', '--', '--force', 'is gone'], {
    cwd: `${checkout.cwd}/web`,
  })
  expect(first.json.jobs[0].request).toEqual({
    repo: url,
    commit,
    folder: 'web',
    goal: 'now --force is gone',
    push: 'new',
    options: { testCommand: 'npm test', attempts: 2, permission: 'read-only', maxCost: 1 },
  })
  expect(first.stderr).toContain('will not see your uncommitted changes: web/a.txt')
  expect(first.stderr).toContain('No worker is listening on the queue "default"')
  expect(first.stdout + first.stderr).not.toContain('s3cret')

  checkout.git('commit', '-am', 'Edit')
  const unpushed = await queue(['submit', 'go'])
  expect(unpushed).toMatchObject({ code: 1, stderr: expect.stringContaining('git push origin HEAD') })
  // No remote-tracking branch shows this.
  checkout.git('push', folder, 'HEAD:refs/tags/v1')
  expect((await queue(['submit', 'go', '--json'])).json.jobs[0].request.commit).toBe(
    checkout.git('rev-parse', 'HEAD').trim(),
  )

  for (const [args, complaint] of [
    [['--commit', 'nowhere', 'go'], 'no commit, branch or tag "nowhere"'],
    [['--repo', '../app', 'go'], 'not the URL of a repository'],
    [['--add-dir', '.', 'go'], 'cannot have --add-dir'],
    [[], 'needs a goal'],
  ] as const) {
    expect(await queue(['submit', ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) })
  }
  expect((await queue(['list', '--json'])).json.counts.queued).toBe(2)
})

test('200 repositories are submitted once, or not at all, and can be listed by status', async context => {
  const user = project()
  const queue = queueIn(user, await startPostgres(context))
  const urls = Array.from({ length: 200 }, (_, at) => `https://git.example.com/shop/r${at}.git`)
  const submit = (lines: string[]) =>
    queue(['submit', '--repos', user.write('repos.txt', lines.join('\r\n')), '--request-id', 'k', '--json', 'go'])

  const bad = await submit([urls[0], '', './local', `${urls[1]} two refs`, `${urls[2]} a..b`])
  expect(bad.code).toBe(1)
  expect(bad.stderr.match(/line \d+/g)).toEqual(['line 3', 'line 4', 'line 5'])
  expect((await queue(['list'])).stdout).toContain('has no jobs')

  const first = await submit(['\ufeff# Ours', ...urls, '', '  git@git.example.com:shop/r0  # again', `${urls[0]}\tv2`])
  expect(first.json.jobs).toHaveLength(201)
  expect(first.json.jobs.at(-1).request.commit).toBe('v2')
  expect(first.stderr).toContain('1 repeated line')
  const again = await submit(['https://git.example.com/new', ...urls.toReversed()])
  expect(again.json.jobs.filter(job => job.isNew).map(job => job.request.repo)).toEqual(['https://git.example.com/new'])

  const { id } = first.json.jobs[7]
  expect((await queue(['cancel', id.slice(0, 10)])).stdout).toContain('is cancelled')
  const listed = await queue(['list'])
  expect(listed.stdout).toContain('202 jobs: 201 queued, 1 cancelled.')
  expect(listed.stdout).toContain('add --offset 50')
  expect((await queue(['list', '--status', 'cancelled', '--json'])).json.jobs.map(job => job.id)).toEqual([id])
  expect((await queue(['retry', id, '--json'])).json.job).toMatchObject({ id, status: 'queued', run: 2 })
})

test('waiting exits as loop would, Ctrl-C leaves the job, and what a worker writes stays text', async context => {
  const postgres = await startPostgres(context)
  const user = project()
  const queue = queueIn(user, postgres)
  const submit = ['submit', '--repo', 'https://git.example.com/app', '--wait']

  const waiting = await user.start(['queue', ...submit, 'blocked'], { env: postgres.env })
  await eventually(() => expect(waiting.output.stderr).toContain('No worker'))
  waiting.child.kill('SIGINT')
  const stopped = await waiting.finished
  expect(stopped).toMatchObject({ code: 130, stderr: expect.stringContaining('The job goes on') })
  const [job] = (await queue(['list', '--json'])).json.jobs
  expect(job.status).toBe('queued')

  const hostile = 'red\x1b[31m\x1b]0;title\x07\x9b2J\u202e'
  await standInWorker(postgres, async ({ request: { goal }, report }) => {
    report(`step ${hostile}`)
    const ending = goal === 'slow' ? { status: 'failed', limit: 'timeout' } : { status: goal }
    return { ...ending, detail: hostile, changedFiles: [hostile] }
  })
  const watched = await queue(['watch', job.id])
  expect(watched).toMatchObject({ code: 3, stderr: 'step red\n' })
  for (const { stdout } of [watched, await queue(['list']), await queue(['show', job.id, '--json'])]) {
    expect(stdout).toContain('red')
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
  }
  expect((await queue([...submit, 'slow'])).code).toBe(124)
  const repos = user.write('repos.txt', 'https://git.example.com/a\nhttps://git.example.com/b\n')
  const both = await queue(['submit', '--repos', repos, '--wait', 'completed'])
  expect(both).toMatchObject({ code: 0, stdout: '2 jobs: 2 completed.\n' })
  expect(both.stderr).not.toContain('No worker')
})
