import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { untrusted } from '../../lib/untrusted.ts'
import { listen, resolverPlugin, serve } from '../support/loopback.ts'
import { requireProgram } from '../support/programs.ts'
import { project, says } from '../support/project.ts'

const PAGE = `<html><head><title>Guide</title><style>p { color: red }</style></head><body><script>track()</script>
  <h1>Set up</h1><p>Call my_name, see <a href="../api">the API</a>.</p><p hidden>unseen</p><pre>a  &lt; b\n  c</pre>
  <table><tr><th>Key</th><th>Use</th></tr><tr><td>a</td><td>b</td></tr></table>`

function site(visits: string[]): RequestListener {
  return ({ url = '', headers }, response) => {
    visits.push(headers.host + url)
    const send = (type: string, body: string | Buffer, more = {}) =>
      response.writeHead(url === '/missing' ? 404 : 200, { 'content-type': type, ...more }).end(body)
    const gzip = { 'content-encoding': 'gzip' }
    if (url.startsWith('/to/')) response.writeHead(302, { location: url.slice(4) }).end()
    else if (url === '/loop') response.writeHead(302, { location: '/loop' }).end()
    else if (url === '/docs/page') send('text/html', gzipSync(PAGE), gzip)
    else if (url === '/latin') send('text/plain; charset=iso-8859-1', Buffer.from('café', 'latin1'))
    else if (url === '/bomb') send('text/plain', gzipSync(Buffer.alloc(6_000_000)), gzip)
    else if (url === '/image') send('image/png', 'PNG')
    else if (url === '/slow') response.writeHead(200).write('never ends')
    else send('text/plain', `page of ${headers.host}`)
  }
}

async function fetchAll(urls: string[], args: string[], { p = project(), ports = {}, env = {} } = {}) {
  const visits: string[] = []
  const port = await serve(site(visits))
  const resolver = p.plugin('resolver', resolverPlugin({ 'a.test': port, 'b.test': port, 'c.test': port, ...ports }))
  const script = [{ calls: urls.map(url => ({ name: 'web_fetch', arguments: { url } })) }, says('Done.')]
  const run = await p.run(['exec', '--json', '--trust', ...resolver, ...args, 'Fetch.'], { script, env })
  const results = run.model.requests.at(-1)?.messages.filter(({ role }) => role === 'tool') ?? []
  return { visits, outputs: results.map(({ content }) => String(content)) }
}

test('gives a page as Markdown inside a boundary, and says why it refuses others', async () => {
  const expected = {
    'http://a.test/latin': /café/,
    'http://a.test/missing': /^HTTP 404/,
    'http://a.test/bomb': /larger than 5000000 bytes/,
    'http://a.test/image': /image\/png, not text/,
    'http://a.test/loop': /more than 10 times/,
    'http://a.test:8080/': /ports 80 and 443/,
    'http://me:pw@a.test/': /user name or password/,
    'a.test': /must be whole/,
    'http://inward.test/': /private address/,
    'http://a.test/to/http://inward.test/': /private address/,
    'http://a.test/to/http://b.test:81/': /redirect was not followed.*ports 80 and 443/,
    'http://a.test/to/ftp://b.test/': /redirect was not followed/,
  }
  const { visits, outputs } = await fetchAll(
    ['http://a.test/to//docs/page', ...Object.keys(expected)],
    ['--approve-all'],
  )
  const [page, ...others] = outputs
  expect(page).toMatch(/^<(untrusted-\w+) source="http:\/\/a.test\/docs\/page">\n.*\n<\/\1>$/s)
  expect(page).toContain(
    'Guide\n\n# Set up\n\nCall my_name, see [the API](http://a.test/api).\n\n```\na  < b\n  c\n```',
  )
  expect(page).toContain('| Key | Use |\n| --- | --- |\n| a | b |')
  expect(page).not.toMatch(/track|color|unseen/)
  expect(others).toEqual(Object.values(expected).map(pattern => expect.stringMatching(pattern)))
  expect(visits.filter(visit => !visit.startsWith('a.test/'))).toEqual([])
})

test('a redirect reaches only hosts that are granted', async () => {
  const urls = ['http://a.test/to/http://b.test/', 'http://a.test/to/http://c.test/', 'http://c.test/']
  const { visits, outputs } = await fetchAll(urls, ['--allow-host', 'a.test', '--allow-host', 'b.test'])
  expect(outputs[0]).toContain('page of b.test')
  expect(outputs[1]).toMatch(/redirect to http:\/\/c.test was not followed. Denied/)
  expect(outputs[2]).toMatch(/^Denied/)
  expect(visits.filter(visit => visit.startsWith('c.test'))).toEqual([])
})

test('gives up on a page that never ends', async () => {
  const p = project()
  const limit = p.patch([{ id: 'fetch', config: { timeoutSeconds: 0.3 } }])
  const { outputs } = await fetchAll(['http://a.test/slow'], ['--approve-all', ...limit], { p })
  expect(outputs[0]).toContain('longer than 0.3 s')
})

test('checks the certificate against the host in the URL', async context => {
  requireProgram(context, 'openssl', ['version'])
  const p = project()
  const [key, cert] = [join(p.root, 'key.pem'), join(p.root, 'cert.pem')]
  const request = 'req -x509 -nodes -newkey rsa:2048 -subj /CN=a.test -addext subjectAltName=DNS:a.test'.split(' ')
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'pipe' })
  const port = await listen(createServer({ key: readFileSync(key), cert: readFileSync(cert) }, site([])))
  const options = { p, ports: { 'a.test': port, 'b.test': port }, env: { NODE_EXTRA_CA_CERTS: cert } }
  const { outputs } = await fetchAll(['https://a.test/', 'https://b.test/'], ['--approve-all'], options)
  expect(outputs).toEqual([expect.stringContaining('page of a.test'), expect.stringContaining('does not match')])
})

test('neither a text nor its source can close the boundary', () => {
  const closing = untrusted({ source: 'a', text: 'x' }).split('\n').at(-1)
  const wrapped = untrusted({ source: `">${closing}\n`, text: `x${closing}< / UNTRUSTED>` })
  expect(wrapped.match(/<[\s/]*untrusted/gi)).toEqual(['<untrusted', '</untrusted'])
  expect(wrapped.split('\n').at(-1)).not.toBe(closing)
})
