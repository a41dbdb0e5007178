import { expect, test } from 'vitest'
import { explainOutput } from '../../plugins/sandbox/explain.ts'
import { portsInUse, seatbeltProfile } from '../../plugins/sandbox/seatbelt.ts'

const confinement = {
  readable: ['/Users/a/.cargo', '/Users/a/.dscode/outputs/1'],
  writable: ['/Users/a/my "app"'],
  hidden: ['/Users/a/.dscode', '/Users/a/.cargo/credentials.toml'],
  hiddenGlobs: ['/Users/a/**/*.{pem,key}'],
  protected: ['/Users/a/my "app"/.git/config'],
  protectedNames: ['.mcp.json'],
  temporary: '/Users/a/.dscode/sandbox/1/tmp',
  cache: '/Users/a/.dscode/caches/1',
  ports: [29128, 5432],
}
const profile = seatbeltProfile(confinement)
const lines = profile.split('\n')

test('the profile denies by default, and a deeper or stricter rule comes later', () => {
  const inOrder = [
    '(deny default)',
    '(allow file-read* file-map-executable (subpath "/Users/a/.cargo"))',
    '(deny file-read* file-write* (subpath "/Users/a/.dscode"))',
    '(allow file-read* file-map-executable file-write* (subpath "/Users/a/my \\"app\\""))',
    '(allow file-read* file-map-executable (subpath "/Users/a/.dscode/outputs/1"))',
    '(deny file-read* file-write* (subpath "/Users/a/.cargo/credentials.toml"))',
    '(deny file-write* (regex "/\\\\.[mM][cC][pP]\\\\.[jJ][sS][oO][nN](/|$)"))',
    '(deny file-write* (subpath "/Users/a/my \\"app\\"/.git/config"))',
    '(deny file-write-unlink (literal "/Users/a/my \\"app\\"/.git"))',
    '(deny file-read* file-write* (regex "^/Users/a/(.*/)?[^/]*\\\\.(pem|key)(/|$)"))',
  ]
  expect(lines.filter(line => inOrder.includes(line))).toEqual(inOrder)
})

const outbound = (text: string) => text.split('\n').filter(line => line.includes('network-outbound'))
const rule = (verdict: string, port: number | string) =>
  `(${verdict} network-outbound (remote tcp "localhost:${port}"))`

test('a test reaches a port of its own, but no service of the machine’s and no port of dscode’s', () => {
  const netstat = `Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.6379                 *.*                    LISTEN
tcp6       0      0  ::1.8999               *.*                    LISTEN
tcp4       0      0  10.0.0.2.50000         10.0.0.9.443           ESTABLISHED`
  const rules = outbound(seatbeltProfile(confinement, portsInUse(netstat)))
  const verdictOn = (port: number) =>
    rules.findLast(line => line.includes(`:${port}"`) || line.includes(':*"')).slice(1, 6)
  expect([50000, 29128, 5432].map(verdictOn)).toEqual(Array(3).fill('allow'))
  expect([6379, 8999, 7433, 12359, 29129].map(verdictOn)).toEqual(Array(5).fill('deny '))
})

test('if the machine’s services are unknown, only the proxy, granted ports and its own sockets are open', () => {
  expect(outbound(profile).filter(line => line.startsWith('(allow'))).toEqual([
    rule('allow', 29128),
    rule('allow', 5432),
    '(allow network-bind network-outbound (subpath "/Users/a/.dscode/sandbox/1/tmp"))',
  ])
})

test('mktemp and a pseudo-terminal work, and the rest of the user’s temporary folder stays closed', () => {
  const patterns = lines.flatMap(
    line => (/^\(allow|require-all/.test(line.trim()) && /regex (".*?")/.exec(line)?.[1]) || [],
  )
  const isOpen = (path: string) => patterns.some(pattern => new RegExp(JSON.parse(pattern)).test(path))
  const open = ['/private/var/folders/ab/cd/T/tmp.Ab3dEf/file', '/dev/ttys003']
  expect(
    [...open, '/private/var/folders/ab/cd/T/xcrun_db', '/private/var/folders/ab/cd/T/other'].filter(isOpen),
  ).toEqual(open)
})

test.for([
  ['Error: connect EPERM 127.0.0.1:6379', '--allow-port 6379'],
  ['touch: /tmp/a.log: Operation not permitted', 'temporary folder in $TMPDIR'],
  ["EPERM: operation not permitted, open '/usr/local.txt'", '--add-dir /usr'],
  ['bash: /bin/ps: Operation not permitted', 'ps is setuid'],
])('on macOS, %j earns a hint', ([output, hint]) => {
  const outcome = { command: '', cwd: '/', hasFailed: true, listening: [], isReadOnly: () => false, withheld: () => [] }
  const notes = explainOutput({ ...outcome, output, confinement, platform: 'darwin' })
  expect(notes).toEqual([expect.stringContaining(hint)])
})
