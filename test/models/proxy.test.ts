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

test('HTTPS goes through the proxy, but never to a local server, and an error names the proxy', async context => {
  requireProgram(context, 'openssl', ['version'])
  const app = project()
  const [key, cert] = [join(app.root, 'key.pem'), join(app.root, 'cert.pem')]
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=model'.split(' ')
  flags.push('-addext', 'subjectAltName=DNS:localhost,DNS:model.test')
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

  const answered = { code: 0, stdout: 'Hi\n', stderr: '' }
  const far = { DEEPSEEK_BASE_URL: 'https://model.test' }
  for (const env of [{}, { HTTPS_PROXY }, { ...far, ALL_PROXY: HTTPS_PROXY }, { ...far, HTTP_PROXY: HTTPS_PROXY }]) {
    expect(await exec(env)).toMatchObject(answered)
  }
  expect(tunnels).toEqual(['model.test:443', 'model.test:443'])
  expect((await exec({ ...far, HTTPS_PROXY, NODE_EXTRA_CA_CERTS: undefined })).stderr).toMatch(
    /^.*cannot reach https:..model.test through the proxy .*set NODE_EXTRA_CA_CERTS.*\n$/,
  )
  const refusing = await listen(createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 407 No\r\n\r\n')))
  const { stderr } = await exec({ ...far, https_proxy: `me:hush@127.0.0.1:${refusing}` })
  expect(stderr).toContain(`the proxy http://127.0.0.1:${refusing} (https_proxy) did not accept the login`)
  expect(stderr).not.toMatch(/hush|model.test|\n./)
})
