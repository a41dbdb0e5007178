// tinyproxy and microsocks get a hosts file of their own. Only they know `far.test`, so an answer came through them.
import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { createServer as createTlsServer } from 'node:tls'
import { promisify } from 'node:util'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { expect, onTestFinished, type TestContext, test } from 'vitest'
import { serve } from '../support/loopback.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, project, ROOT, says, startModel } from '../support/project.ts'

const LOGIN = 'me:hush-1'
/** Keeps the name from the system's DNS, and leaves it to the proxy. */
const RESOLVER = `export default { provides: ['resolver'], setup: () => ({ resolver: { resolve: () => ({ addresses: [] }) } }) }`

/** What `web_fetch` runs. The tool itself takes only ports 80 and 443. */
async function download(url: string, env: object) {
  const script = `import { download } from './plugins/fetch/download.ts'
    const route = { resolve: () => ({ addresses: [] }), signal: new AbortController().signal }
    const page = await download({ url: new URL('${url}'), maxBytes: 1000, ...route }).catch(error => error)
    console.log(page.text ?? page.message)`
  const args = ['--import', 'tsx', '--input-type=module', '-e', script]
  return (await promisify(execFile)(process.execPath, args, { cwd: ROOT, env })).stdout
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

async function setUp(context: TestContext) {
  for (const program of ['bwrap', 'curl']) requireProgram(context, program)
  for (const program of ['tinyproxy', 'microsocks', 'openssl']) requireProgram(context, 'which', [program])
  const app = project()
  const [key, cert] = [join(app.root, 'key.pem'), app.write('cert.pem', '')]
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=far -addext'.split(' ')
  const names = 'subjectAltName=DNS:far.test,IP:127.0.0.1'
  execFileSync('openssl', [...flags, names, '-keyout', key, '-out', cert], { stdio: 'ignore' })

  async function behindTls(port) {
    const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, socket =>
      pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    return server.address().port
  }

  const hosts = app.write('../hosts', '127.0.0.1 far.test\n')
  async function start(command: (port: number) => string[]) {
    const port = await freePort()
    const mounts = ['--dev-bind', '/', '/', '--ro-bind', hosts, '/etc/hosts', '--die-with-parent']
    const child = spawn('bwrap', [...mounts, ...command(port)], { stdio: 'ignore' })
    onTestFinished(() => void child.kill('SIGKILL'))
    const isUp = async () => {
      const socket = connect(port, '127.0.0.1')
      await once(socket, 'connect')
      return Boolean(socket.destroy())
    }
    await expect.poll(isUp).toBe(true)
    return port
  }
  const tiny = port => `Port ${port}\nListen 127.0.0.1\nBasicAuth ${LOGIN.replace(':', ' ')}\n`
  const http = await start(port => ['tinyproxy', '-d', '-c', app.write('../tiny.conf', tiny(port))])
  const socks = await start(port => `microsocks -i 127.0.0.1 -p ${port} -u me -P hush-1`.split(' '))
  const ports = { http, https: await behindTls(http), socks5: socks, socks5h: socks }
  const bothWays = async port => [`http://far.test:${port}`, `https://far.test:${await behindTls(port)}`]
  return { app, cert, ports, bothWays }
}

async function answerMcp(request, response) {
  const server = new McpServer({ name: 'far', version: '1' })
  server.registerTool('ping', {}, () => ({ content: [] }))
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined })
  await server.connect(transport)
  await transport.handleRequest(request, response)
}

test.for(['http', 'https', 'socks5', 'socks5h'])('all traffic passes a %s proxy', async (scheme, context) => {
  const { app, cert, ports, bothWays } = await setUp(context)
  const ALL_PROXY = `${scheme}://${LOGIN}@127.0.0.1:${ports[scheme]}`
  const env = { ALL_PROXY, NODE_EXTRA_CA_CERTS: cert }
  const pages = await bothWays(await serve((_, response) => response.end('the far page')))
  const mcp = await bothWays(await serve(answerMcp))

  for (const [index, url] of pages.entries()) {
    // For socks5://, curl would look the name up itself.
    const asCurl = { PATH: process.env.PATH, ALL_PROXY: ALL_PROXY.replace('socks5:', 'socks5h:') }
    const curl = await promisify(execFile)('curl', ['-sS', '--cacert', cert, '--proxy-cacert', cert, url], {
      env: asCurl,
    })
    expect(curl.stdout).toBe('the far page')

    const command = `curl -sS --cacert cert.pem ${url}`
    const model = await startModel([calls('bash', { command }), says('Done.')])
    const DEEPSEEK_BASE_URL = (await bothWays(new URL(model.url).port))[index]
    const run = await app.turn([], app.plugin('resolver', RESOLVER), { env: { ...env, DEEPSEEK_BASE_URL } })
    expect(run.result).toMatchObject({ reason: 'completed', text: 'Done.' })
    expect(run.toolResults[0].output).toBe('the far page')
    expect(await download(url, env)).toBe('the far page\n')

    await app.run(['mcp', 'add', `far${index}`, '--url', mcp[index]])
    const tested = await app.run(['mcp', 'test', `far${index}`], { env })
    expect(tested).toMatchObject({ code: 0, stdout: expect.stringContaining('ping') })
  }
})

test.for(['http', 'socks5'])('a failure at a %s proxy names it, and never its password', async (scheme, context) => {
  const { app, ports } = await setUp(context)
  const closed = await freePort()
  const far = `http://far.test:${closed}`
  await app.run(['mcp', 'add', 'far', '--url', far])
  await app.run(['provider', 'set', 'claude', '--template', 'custom', '--adapter', 'anthropic', '--api-base', far])
  const cases = [
    ['me:hush-2', ports[scheme], 'did not accept the login'],
    [LOGIN, closed, 'ECONNREFUSED'],
    [LOGIN, ports[scheme], `for far.test:${closed}`],
  ]
  for (const [login, port, problem] of cases) {
    const env = { ALL_PROXY: `${scheme}://${login}@127.0.0.1:${port}` }
    const noRetry = ['--set', 'models.retries=0']
    const runs = [
      await app.turn([], noRetry, { env: { ...env, DEEPSEEK_BASE_URL: far } }),
      await app.turn([], [...noRetry, '--model', 'claude/any'], { env }),
      await app.run(['provider', 'test', 'claude'], { env }),
      await app.run(['mcp', 'test', 'far'], { env }),
    ]
    const said = [
      ...runs.map(run => (run.stdout[0] === '{' ? run.result.error : run.stdout + run.stderr)),
      await download(far.replace('http', 'https'), env),
    ]
    for (const text of said) {
      expect(text).toContain(`the proxy ${scheme}://127.0.0.1:${port} (ALL_PROXY)`)
      expect(text).toContain(problem)
      expect(text).not.toMatch(/hush|cannot reach|cut off/)
    }
  }
})
