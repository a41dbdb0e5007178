import { afterEach, expect, test, vi } from 'vitest'
import { hostOf, portOf } from '../../lib/address.ts'
import { proxyFor } from '../../lib/proxy-choice.ts'

afterEach(() => void vi.unstubAllEnvs())

function choose(address: string, env: Record<string, string>) {
  for (const name of Object.keys(process.env).filter(name => /_proxy$/i.test(name))) vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  const url = new URL(address)
  return proxyFor({ protocol: url.protocol, host: hostOf(url), port: portOf(url) })
}

test.each([
  ['https://a.test', { HTTPS_PROXY: 'p:1', ALL_PROXY: 'q:2' }, 'http://p:1 (HTTPS_PROXY)'],
  ['https://a.test', { HTTPS_PROXY: 'p:1', https_proxy: 'https://q' }, 'https://q:443 (https_proxy)'],
  ['https://a.test', { HTTP_PROXY: 'p:1' }, undefined],
  ['http://a.test', { HTTPS_PROXY: 'p:1', all_proxy: 'SOCKS5H://me:pw@[::1]' }, 'socks5h://[::1]:1080 (all_proxy)'],
  ['http://a.test', { HTTP_PROXY: ' ', ALL_PROXY: 'socks://p:7/' }, 'socks://p:7 (ALL_PROXY)'],
  ['http://b.a.test', { ALL_PROXY: 'p:1', NO_PROXY: 'x, a.test.' }, undefined],
  ['http://[fd00::1]:8', { ALL_PROXY: 'p:1', no_proxy: '[fd00::1]:8' }, undefined],
  ['http://localhost.a.test', { ALL_PROXY: 'p:1' }, 'http://p:1 (ALL_PROXY)'],
  ['http://10.0.0.1', { ALL_PROXY: 'p:1' }, 'http://p:1 (ALL_PROXY)'],
])('%s with %j', (address, env, label) => {
  expect(choose(address, env)?.label).toBe(label)
})

test('this machine is reached directly, even if the variable is unusable', () => {
  for (const host of ['LOCALHOST.', 'app.localhost', '127.8.0.1', '[::1]', '[::ffff:127.0.0.1]', '0.0.0.0', '[::]']) {
    expect(choose(`http://${host}:8080`, { HTTP_PROXY: 'ftp://p' }), host).toBeUndefined()
  }
})

test('a login is decoded, and an unusable value is never quoted', () => {
  expect(choose('http://a.test', { ALL_PROXY: 'me:p%2Fs@s%@p:1' })?.login).toEqual({ user: 'me', password: 'p/s@s%' })
  for (const value of ['socks4://me:hush@p', 'http://me:hush#@p', 'http://hush:12/3@p:1', 'socks5://']) {
    expect(() => choose('http://a.test', { ALL_PROXY: value }), value).toThrow(/^ALL_PROXY must be (?!.*hush)/)
  }
})
