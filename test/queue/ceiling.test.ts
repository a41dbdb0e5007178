import { expect, test } from 'vitest'
import { parseRequest } from '../../plugins/queue/request.ts'
import { repoFilter } from '../../plugins/queue/work/repo-url.ts'

const allowed = repoFilter([
  'https://git.test/team/*',
  'git@ssh.test:team/*',
  'https://*.corp.test/app.git',
  'file:///srv/git/*',
])

test.each([
  ['https://git.test/team/a/b/c.git', 'https://git.test/team/a/b/c.git'],
  ['HTTPS://Git.Test:443/team/My%20App/', 'https://git.test/team/My%20App'],
  ['git@ssh.test:team/app.git', 'git@ssh.test:team/app.git'],
  ['ssh://git@ssh.test:22/team/app.git', 'git@ssh.test:team/app.git'],
  ['https://eu.corp.test/app', 'https://eu.corp.test/app'],
  ['file:///srv/git/app.git', '/srv/git/app.git'],
])('--allow-repo takes %s', (url, given) => expect(allowed(url)).toBe(given))

test.each([
  'https://git.test/team/../other',
  'https://git.test/team/%2e%2e/other',
  'https://git.test/team/..%2fother',
  'https://git.test/team/..\\other',
  'https://git.test/team/..;/other',
  'https://git.test/team/a?x=/other',
  'https://git.test/team/a\n',
  'https://git.test/teams/a',
  'https://git.test@other.test/team/a',
  'https://user:word@git.test/team/a',
  'https://git.test.other.test/team/a',
  'https://gіt.test/team/a',
  'https://git.test:8443/team/a',
  'http://git.test/team/a',
  'https://other.test/.corp.test/app.git',
  'https://other.test#.corp.test/app.git',
  'root@ssh.test:team/a',
  'git@ssh.test:team/a;id',
  '-oProxyCommand=id@ssh.test:team/a',
  'ext::git.test/team/a',
  '/srv/git/../secret',
  'file:///srv/git/%2e%2e/secret',
  './srv/git/a',
])('--allow-repo refuses %j', url => expect(allowed(url)).toBeUndefined())

test('a lone star covers any server, but no local path, helper or option', () => {
  const any = repoFilter(['*'])
  expect(any('git@ssh.test:a.git')).toBe('git@ssh.test:a.git')
  for (const url of ['/srv/a', 'file:///srv/a', 'ext::id', 'fd::3', 'ssh://-x/a', 'host:-x', '--upload-pack=id']) {
    expect(any(url), url).toBeUndefined()
  }
})

test.each(['https://git.test*', 'https://git.test*/a', 'git.test/*', 'https://a:b@git.test/*'])(
  '%s is no pattern',
  pattern => expect(() => repoFilter([pattern])).toThrow('--allow-repo takes'),
)

test.each([
  [{ commit: '--upload-pack=id' }, 'commit'],
  [{ commit: 'main:refs/heads/a' }, 'commit'],
  [{ push: 'refs/tags/v1' }, 'push'],
  [{ push: '+main' }, 'push'],
  [{ folder: 'a/../..' }, 'folder'],
  [{ goal: 'x'.repeat(200_001) }, 'over 200,000'],
  [{ options: { approveAll: true } }, 'approveAll'],
  [{ options: { maxCost: -1 } }, '--max-cost'],
])('a bad request is refused (%#)', (fields, reason) => {
  expect(() => parseRequest({ repo: 'https://git.test/a', goal: 'Do it.', options: {}, ...fields })).toThrow(reason)
})
