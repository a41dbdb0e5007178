import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { createServer as createTlsServer } from 'node:tls'
import { expect, onTestFinished, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { project, says, startModel } from '../support/project.ts'

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return server.address().port
}

const relay = (socket, port) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {})

test('HTTPS works directly and through HTTPS_PROXY, and NO_PROXY is honoured', async context => {
  requireProgram(context, 'openssl', ['version'])
  const app = project()
  const [key, cert] = [join(app.root, 'key.pem'), join(app.root, 'cert.pem')]
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ')
  execFileSync('openssl', [...flags, '-keyout', key, '-out', cert], { stdio: 'ignore' })

  const model = await startModel(says('Hi'))
  const pair = { key: readFileSync(key), cert: readFileSync(cert) }
  const port = await listen(createTlsServer(pair, socket => relay(socket, new URL(model.url).port)))
  const tunnels = []
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    relay(socket, port)
  })
  const HTTPS_PROXY = `127.0.0.1:${await listen(proxy)}`
  const exec = env =>
    app.run(['exec', '--trust', '--quiet', 'Hi'], {
      env: { DEEPSEEK_BASE_URL: `https://localhost:${port}`, NODE_EXTRA_CA_CERTS: cert, ...env },
    })

  for (const env of [{}, { HTTPS_PROXY, NO_PROXY: 'other.test, localhost' }, { HTTPS_PROXY }]) {
    expect(tunnels).toEqual([])
    expect(await exec(env)).toMatchObject({ code: 0, stdout: 'Hi\n', stderr: '' })
  }
  expect(tunnels).toEqual([`localhost:${port}`])
  expect((await exec({ NODE_EXTRA_CA_CERTS: undefined })).stderr).toMatch(/^.*set NODE_EXTRA_CA_CERTS.*\n$/)
  expect((await exec({ HTTPS_PROXY: `socks5://${HTTPS_PROXY}` })).stderr).toMatch(/^.*HTTPS_PROXY must be.*\n$/)
  const refusing = await listen(createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 407 No\r\n\r\n')))
  expect((await exec({ HTTPS_PROXY: `127.0.0.1:${refusing}` })).stderr).toMatch(/^.*proxy answered HTTP 407.*\n$/)
})
