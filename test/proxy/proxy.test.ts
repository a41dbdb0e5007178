import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { type ProxyOptions, startProxy } from '../../plugins/sandbox/proxy/index.ts'
import { listen, serve } from '../support/loopback.ts'
import { temporaryFolder } from '../support/project.ts'

afterEach(() => void vi.unstubAllEnvs())

async function setUp(options: Partial<ProxyOptions> = {}) {
  const seen = { lookups: [] as string[], refusals: [] as unknown[], requests: [] as unknown[] }
  const port = await serve(async (incoming, response) => {
    seen.requests.push(incoming.headers)
    response.end(`${incoming.method} ${incoming.url} ${await text(incoming)}`)
  })
  const path = join(temporaryFolder(), 'proxy')
  const proxy = await startProxy({
    listen: { path },
    allowHost: async ({ host }) => host !== 'denied.test',
    onRefused: ({ host, reason }) => seen.refusals.push([host, reason]),
    resolve({ host }) {
      seen.lookups.push(host)
      if (host === 'far.test') return { addresses: [] }
      return { addresses: ['127.0.0.1'], port, trusted: host === 'site.test' }
    },
    ...options,
  })
  onTestFinished(() => proxy.close())
  async function post(url: string) {
    const headers = { host: 'other.test', 'proxy-authorization': 'x' }
    const [response] = await once(
      request({ socketPath: path, path: url, method: 'POST', headers }).end('hi'),
      'response',
    )
    return `${response.statusCode} ${await text(response)}`
  }
  function tunnel(target: string) {
    const socket = connect(path)
    socket.write(`CONNECT ${target} HTTP/1.1\r\n\r\nGET /in HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n`)
    return text(socket)
  }
  return { seen, port, path, post, tunnel }
}

test('carries plain requests and tunnels to a granted host', async () => {
  const { seen, post, tunnel } = await setUp()
  expect(await post('http://Site.test./a?b')).toBe('200 POST /a?b hi')
  expect(seen.requests).toEqual([{ host: 'site.test.', connection: 'close', 'content-length': '2' }])
  expect(await tunnel('site.test:443')).toMatch(/^HTTP\/1.1 200 .*GET \/in $/s)
})

test('looks up no host before its grant, and reaches no private address', async () => {
  const { seen, port, post, tunnel } = await setUp()
  expect(await post('http://denied.test/')).toMatch(/^403 .*--allow-host denied.test/)
  expect(await tunnel('denied.test:443')).toMatch(/^HTTP\/1.1 403/)
  expect(seen.lookups).toEqual([])
  expect(await post('http://inward.test/')).toMatch(/^403 .*private address/)
  expect(await tunnel(`127.0.0.1:${port}`)).toMatch(/^HTTP\/1.1 403/)
  expect(await post('/relative')).toMatch(/^400/)
  expect(await tunnel('*.test:443')).toMatch(/^HTTP\/1.1 400/)
  expect(seen.requests).toEqual([])
  expect(seen.refusals).toEqual([
    ['denied.test', 'not-granted'],
    ['denied.test', 'not-granted'],
    ['inward.test', 'private-address'],
    ['127.0.0.1', 'private-address'],
  ])
})

test('withdraws the question when the command hangs up', async () => {
  const signals: AbortSignal[] = []
  const { path } = await setUp({ allowHost: ({ signal }) => new Promise(() => signals.push(signal)) })
  const socket = connect(path)
  socket.write('CONNECT site.test:443 HTTP/1.1\r\n\r\n')
  await expect.poll(() => signals.length).toBe(1)
  socket.destroy()
  await expect.poll(() => signals[0]?.aborted).toBe(true)
})

test("goes through the user's own proxy, with its login, and still refuses private hosts", async () => {
  const upstream = createServer((incoming, response) => response.end(`upstream ${incoming.url}`))
  upstream.on('connect', ({ url, headers }, socket) => {
    socket.resume().end(`HTTP/1.1 200 OK\r\n\r\n${url} ${atob(headers['proxy-authorization']?.slice(6) ?? '')}`)
  })
  const address = `me:p%40ss@127.0.0.1:${await listen(upstream)}`
  for (const name of ['https_proxy', 'http_proxy']) vi.stubEnv(name, address)
  vi.stubEnv('no_proxy', 'near.test')
  const { post, tunnel } = await setUp()
  expect(await tunnel('far.test:443')).toMatch(/far.test:443 me:p@ss$/)
  expect(await post('http://far.test/a')).toBe('200 upstream http://far.test/a')
  expect(await tunnel('inward.test:443')).toMatch(/^HTTP\/1.1 403/)
})
