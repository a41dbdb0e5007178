import { expect, test } from 'vitest'
import { seatbeltProfile } from '../../plugins/sandbox/seatbelt.ts'

const profile = seatbeltProfile({
  readable: ['/Users/a/.cargo', '/Users/a/.dscode/outputs/1'],
  writable: ['/Users/a/my "app"'],
  hidden: ['/Users/a/.dscode', '/Users/a/.cargo/credentials.toml'],
  hiddenGlobs: ['/Users/a/**/*.{pem,key}'],
  protected: ['/Users/a/my "app"/.git/config'],
  protectedNames: ['.mcp.json'],
  temporary: '/Users/a/.dscode/sandbox/1/tmp',
  cache: '/Users/a/.dscode/caches/1',
  ports: [50123, 5432],
})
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

test('only the proxy, granted ports and the session’s own sockets can be connected to', () => {
  expect(lines.filter(line => line.includes('network-outbound'))).toEqual([
    '(allow network-outbound (remote tcp "localhost:50123"))',
    '(allow network-outbound (remote tcp "localhost:5432"))',
    '(allow network-bind network-outbound (subpath "/Users/a/.dscode/sandbox/1/tmp"))',
  ])
})
