import { chmodSync } from 'node:fs'
import { request } from 'node:http'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { nested } from '../support/endless.ts'
import { endHostsAfterTest } from '../support/hosts.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says, startModel } from '../support/project.ts'
import { newLink } from '../support/service.ts'

/** `fetch` would not let a test set Host. */
function ask(url: string, { body, ...headers }: Record<string, string> = {}) {
  return new Promise<{ status?: number; headers; text: string }>((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST'
    request(url, { method, headers, agent: false }, async response => {
      resolve({ status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') })
    })
      .on('error', reject)
      .end(body)
  })
}

async function signIn(url: string) {
  const { headers } = await ask(url)
  const [setCookie] = headers['set-cookie']
  const key = new URLSearchParams(headers.location.slice(2)).get('key') ?? ''
  return { setCookie, cookie: setCookie.split(';')[0], key }
}

test('a link signs one browser in, and every route checks who asks', async () => {
  const place = project()
  const { url, port } = await newLink(place)
  const origin = `http://127.0.0.1:${port}`
  const { setCookie, cookie, key } = await signIn(url)
  expect(setCookie).toMatch(/; HttpOnly; SameSite=Strict/)
  expect(await ask(url)).toMatchObject({ status: 401, text: expect.stringContaining('dscode web') })

  for (const path of ['/', '/main.js', '/app.webmanifest', '/icon.svg']) {
    expect((await ask(origin + path)).status).toBe(401)
    expect((await ask(origin + path, { cookie, host: `other.test:${port}` })).status).toBe(403)
    const { status, headers } = await ask(origin + path, { cookie })
    expect([status, headers['content-security-policy']]).toEqual([200, expect.stringContaining("default-src 'none'")])
  }
  expect((await ask(`${origin}/..%2fentries%2f..%2fbundle.json`, { cookie })).status).toBe(404)

  const good = { cookie, origin, 'x-dscode-key': key, body: '{"limit":1}' }
  const without = (name: string) => Object.fromEntries(Object.entries(good).filter(([other]) => other !== name))
  for (const method of ['project.list', 'session.watch']) {
    const refused = [
      without('cookie'),
      without('x-dscode-key'),
      without('origin'),
      { ...good, origin: 'http://other.test' },
    ]
    const answers = await Promise.all(refused.map(headers => ask(`${origin}/api/${method}`, headers)))
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 403, 403])
  }
  const api = (method: string, headers = {}) => ask(`${origin}/api/${method}`, { ...good, ...headers })
  expect((await api('project.list')).status).toBe(200)
  expect((await api('constructor')).status).toBe(404)
  expect((await api('project.list', { body: '{"limit":"many"}' })).text).toContain('limit: ')
  expect((await api('project.list', { body: '{"apiKey":sk-1' })).text).toContain('not JSON')
  expect((await api('project.list', { body: nested(201) })).text).toContain('nested over 200 levels')
  expect((await api('project.list', { 'content-length': '33000000' })).status).toBe(413)

  const taken = new URL((await startModel([])).url).port
  const clash = await place.run(['web', '--no-open', '--port', taken])
  expect([clash.code, clash.stderr]).toEqual([1, expect.stringContaining('another program uses it')])
  expect((await api('project.list')).status).toBe(200)

  expect((await place.run(['web', '--stop'])).stdout).toContain('signed out')
  await newLink(place, ['--port', String(port)])
  expect((await api('project.list')).status).toBe(401)
})

test('the command starts the service and opens a link, which expires', async () => {
  const place = project()
  place.write(`${place.home}/config.yml`, '- id: web\n  config: { port: 0, linkSeconds: 0.001 }\n')
  const opener = place.write(
    `../bin/${process.platform === 'darwin' ? 'open' : 'xdg-open'}`,
    `#!/bin/sh\necho "$1" > ${place.cwd}/opened\n`,
  )
  chmodSync(opener, 0o755)
  endHostsAfterTest(place)
  const { stdout } = await place.run(['web'], { env: { PATH: `${dirname(opener)}:${process.env.PATH}` } })
  const url = stdout.trim().split('\n').at(-1) ?? ''
  await expect.poll(() => place.exists('opened') && place.read('opened')).toBe(`${url}\n`)
  expect((await ask(url)).status).toBe(401)
})

test('a sandboxed command cannot reach the page, even with a good link', async context => {
  requireProgram(context, 'bwrap', ['--ro-bind', '/', '/', '--unshare-all', 'true'])
  requireProgram(context, 'curl')
  const place = project()
  const { url } = await newLink(place)
  const visit = (flags: string) => `curl -s -m 30 -o /dev/null -w '[%{http_code}]' ${flags} '${url}'`
  const command = `${visit('--noproxy "*"')}; ${visit('--noproxy ""')}`
  const run = await place.run(['exec', '--json', '--trust', 'Go.'], {
    script: [calls('bash', { command }), says('Done.')],
  })
  expect(JSON.stringify(run.toolResults)).toContain('[000][403]')
  expect((await ask(url)).status).toBe(303)
})
