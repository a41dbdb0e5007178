import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { readdirSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { expect, test } from 'vitest'
import { toolPlugin } from '../packages/support.ts'
import { PATIENCE } from '../support/hosts.ts'
import { serve } from '../support/loopback.ts'
import { project, says, startModel } from '../support/project.ts'
import { newLink } from '../support/service.ts'
import { openPage, textOf } from './support.ts'

const SLOW = { timeout: 120_000 }
/** A flag, a command or a path into the config. */
const FOR_A_TERMINAL = /dscode [a-z]+ [a-z]+ |"dscode|\s--[a-z]|models\.connections/

async function openSettings(context, place, options = {}) {
  const app = await openPage(context, place, options)
  const { page, origin, click, pick } = app
  const asked = (name: string) => page.getByRole('dialog', { name })
  return {
    ...app,
    asked,
    row: (name: string) => page.getByRole('listitem', { name, exact: true }),
    visit: (path: string) => page.goto(`${origin}/#/${path}`),
    field: (label: string) => page.locator('dialog').getByLabel(label, { exact: true }),
    closed: () => page.locator('dialog').waitFor({ state: 'detached' }),
    answer: (title: string, name: string) => asked(title).getByRole('button', { name, exact: true }).click(),
    act: (name: string, action: string) => click(`Actions for ${name}`).then(() => pick(action)),
    /** The form stays open, with the reason at the field, which has the focus. */
    async refusedAt(label: string, reason: string) {
      const alert = page.locator('.field', { has: page.getByLabel(label, { exact: true }) }).getByRole('alert')
      await textOf(alert).toContain(reason)
      expect(await alert.innerText()).not.toMatch(FOR_A_TERMINAL)
      expect(await page.evaluate('document.activeElement.labels[0].textContent')).toBe(label)
    },
  }
}

test('connections and automations lose nothing, and a key stays with its address', SLOW, async context => {
  const place = project()
  const [first, second] = await Promise.all([startModel(() => says('First.')), startModel(() => says('Second.'))])
  await place.run(['trust', 'add', '--yes'])
  const app = await openSettings(context, place, { script: () => says('From the default.') })
  const { page, click, submit, row, field, answer, asked, act, refusedAt, closed, visit } = app
  const saved = () => place.read(`${place.home}/config.yml`) + place.read(`${place.home}/credentials.json`)

  await visit('connections')
  await row('deepseek').waitFor()
  await click('Add connection')
  await submit({ Provider: 'custom', Name: 'own', 'API key': 'sk-first', 'Default model': 'm' })
  await refusedAt('Base URL', 'set its base URL')
  await submit({ 'Base URL': first.url })
  await row('own').waitFor()
  const before = saved()
  await click('Add connection')
  await submit({ Provider: 'custom', Name: 'own', 'API key': 'sk-second', 'Base URL': second.url })
  await refusedAt('Name', 'already a connection named "own"')
  await submit({ Provider: 'deepseek', Name: 'other', 'API key': '' })
  await textOf(asked('Send the key')).toContain('DEEPSEEK_API_KEY')
  await answer('Send the key', 'Cancel')
  await refusedAt('API key', 'Nothing was saved')
  await click('Cancel')
  await row('own').getByRole('button', { name: 'Edit' }).click()
  await submit({ 'Base URL': second.url })
  await textOf(asked('Send the key')).toContain(second.url)
  expect(saved()).toBe(before)
  await answer('Send the key', 'Send it')
  await textOf(row('own')).toContain(second.url)
  await row('own').getByRole('button', { name: 'Edit' }).click()
  await submit({ 'Default model': '' })
  await closed()
  expect(saved()).not.toContain('model:')

  await visit('automations')
  await click('New automation')
  await field('Prompt').fill('Tidy up.')
  for (const _ of [1, 2, 3]) {
    await page.keyboard.press('Escape')
    await asked('Discard what you typed?').waitFor()
    await page.keyboard.press('Escape')
    await asked('Discard what you typed?').waitFor({ state: 'detached' })
  }
  await submit({ Name: 'n'.repeat(101), Model: 'opnai/gpt-5', 'Cron expression': '0 0 29 2 *' })
  await refusedAt('Name', 'This cannot be used')
  await submit({ Name: 'nightly', 'Project folder': place.root })
  await refusedAt('Project folder', 'Start a session in that folder')
  await submit({ 'Project folder': place.cwd })
  await textOf(page.getByRole('status')).toContain('no connection named "opnai"')
  await textOf(row('nightly')).toMatch(/Tidy up[\s\S]*will fail/)

  const terminal = (...args: string[]) => place.run(['automation', ...args])
  const stored = () => place.query('SELECT prompt, options FROM automations')
  await act('nightly', 'Edit')
  await terminal('update', 'nightly', '--prompt', 'From the terminal.')
  await submit({ Model: 'own/m' })
  await closed()
  expect(stored()).toEqual([{ prompt: 'From the terminal.', options: '{"model":"own/m"}' }])
  await textOf(row('nightly')).not.toContain('will fail')
  await act('nightly', 'Edit')
  await terminal('update', 'nightly', '--prompt', 'Once more.')
  await submit({ Prompt: 'From the page.' })
  await textOf(asked('Replace a change')).toContain('Once more.')
  expect(stored()[0].prompt).toBe('Once more.')
  await answer('Replace a change', 'Replace it with mine')
  await textOf(row('nightly')).toContain('From the page.')
  await row('nightly').getByRole('switch').click()
  await textOf(row('nightly')).toContain('paused')

  await place.run(['exec', '--model', 'own/m', 'Begin here.'])
  await visit('connections')
  await act('own', 'Remove')
  await textOf(asked('Remove own?')).toContain('These automations use it: nightly.')
  await answer('Remove own?', 'Remove')
  await row('own').waitFor({ state: 'detached' })
  await act('deepseek', 'Remove')
  await textOf(asked('Remove deepseek?')).toContain('your default connection')
  await click('Cancel')

  const [{ id: sessionId }] = place.query('SELECT id FROM sessions')
  const resumed = await place.run(['exec', '--resume', sessionId, 'Never logged.'])
  expect([resumed.code, resumed.stderr]).toEqual([1, expect.stringContaining('dscode provider set')])
  await visit(`sessions/${sessionId}`)
  await app.say('Go on.')
  await textOf(app.transcript).toContain('no connection named "own": choose another model')
  expect(await app.transcript.innerText()).not.toContain('Never logged.')
  await click(/^Model/)
  await app.pick(/deepseek\//)
  await app.button(/^Model: deepseek/).waitFor()
  await app.say('Again.')
  await textOf(app.transcript).toContain('From the default.')

  await visit('automations/nightly')
  await textOf(page.locator('main')).toMatch(/It is paused[\s\S]*no connection named "own"/)
  await terminal('delete', place.query('SELECT id FROM automations')[0].id)
  await visit(`automations/${place.query('SELECT id FROM automations')[0].id}`)
  await textOf(page.locator('main')).toContain('It was removed')
  expect(await app.button('Run now').count()).toBe(0)
})

test(
  'a plugin comes from a registry unless cancelled, and an action hits the skill that it names',
  SLOW,
  async context => {
    const skill = (body: string) => `---\nname: tidy\ndescription: ${body}\n---\n${body}\n`
    const manifest = { name: '@acme/count', version: '1.2.3', main: 'a.mjs' }
    const place = project({
      'package/package.json': JSON.stringify(manifest),
      'package/a.mjs': toolPlugin('count', "'3'"),
      'broken.mjs': 'throw new Error("no such luck")',
    })
    const active = place.write(`${place.env.HOME}/.agents/skills/a/SKILL.md`, skill('The active one.'))
    const shadowed = place.write(`${place.env.HOME}/.agents/skills/b/SKILL.md`, skill('The shadowed one.'))
    execFileSync('tar', ['czf', 'count.tgz', 'package'], { cwd: place.cwd })
    const registry = { isStalled: true, waiting: 0 }
    const port = await serve(({ url = '' }, response) => {
      if (registry.isStalled) {
        registry.waiting++
        return void response.on('close', () => registry.waiting--)
      }
      const versions = { '1.2.3': { ...manifest, dist: { tarball: `http://127.0.0.1:${port}/count.tgz` } } }
      const packument = JSON.stringify({ name: manifest.name, 'dist-tags': { latest: '1.2.3' }, versions })
      response.end(url.endsWith('.tgz') ? place.bytes('count.tgz') : packument)
    })
    const app = await openSettings(context, place, { env: { npm_config_registry: `http://127.0.0.1:${port}` } })
    const { click, submit, row, visit, pick, answer } = app

    await visit('plugins')
    await click('Add plugin')
    await submit({ Source: '@acme/count' })
    await expect.poll(() => registry.waiting, PATIENCE).toBe(1)
    await click('Cancel')
    await expect.poll(() => [registry.waiting, readdirSync(`${place.home}/plugins`)], PATIENCE).toEqual([0, []])
    registry.isStalled = false
    await click('Add plugin')
    await submit({ Source: '@acme/count' })
    await textOf(row('acme-count')).toContain('1.2.3')
    await click('Add plugin')
    await submit({ Source: `${place.cwd}/broken.mjs`, Name: 'acme-count' })
    await app.refusedAt('Name', 'give this one another name')
    await submit({ Name: '' })
    await textOf(row('broken')).toMatch(/failed[\s\S]*no such luck\. Mend it, or switch it off/)
    expect(await row('acme-count').innerText()).not.toContain('failed')

    await visit('skills')
    const menu = () => row('tidy').filter({ hasText: 'shadowed' }).getByRole('button').click()
    await menu().then(() => pick('Read it'))
    await textOf(app.dialog).toContain('The shadowed one.')
    await click('Close')
    await menu().then(() => pick('Remove'))
    await answer('Remove tidy?', 'Remove')
    await expect.poll(() => [place.exists(active), place.exists(shadowed)], PATIENCE).toEqual([true, false])
    await click('Import')
    expect(await app.field('Use it in').locator('option').allInnerTexts()).toEqual(['Every project'])
    expect((await place.run(['tool', 'call', 'count'])).stdout).toBe('3\n')
  },
)

/** An MCP server that is its own authorization server. It notes the headers of the last request that it let in. */
async function guardedServer() {
  const seen = { challenge: '', headers: {} }
  const port = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '', base)
    const json = body => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    if (pathname === '/about') return json({ resource: `${base}/mcp`, authorization_servers: [base] })
    if (pathname === '/register') return json({ ...JSON.parse(await text(request)), client_id: 'client' })
    if (pathname === '/authorization') {
      seen.challenge = searchParams.get('code_challenge') ?? ''
      const location = `${searchParams.get('redirect_uri')}?code=c&state=${searchParams.get('state')}`
      return response.writeHead(302, { location }).end()
    }
    if (pathname === '/token') {
      const verifier = new URLSearchParams(await text(request)).get('code_verifier') ?? ''
      const isProven = createHash('sha256').update(verifier).digest('base64url') === seen.challenge
      return isProven ? json({ access_token: 'granted-token', token_type: 'Bearer' }) : response.writeHead(400).end()
    }
    if (pathname !== '/mcp') {
      const endpoints = { authorization_endpoint: `${base}/authorization`, token_endpoint: `${base}/token` }
      return json({
        issuer: base,
        ...endpoints,
        registration_endpoint: `${base}/register`,
        response_types_supported: ['code'],
      })
    }
    if (request.headers.authorization !== 'Bearer granted-token') {
      return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${base}/about"` }).end()
    }
    seen.headers = request.headers
    const server = new McpServer({ name: 'guarded', version: '1' })
    server.registerTool('look_up', {}, () => ({ content: [] }))
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined })
    await server.connect(transport)
    await transport.handleRequest(request, response)
  })
  const base = `http://127.0.0.1:${port}`
  return { url: `${base}/mcp`, seen }
}

test('an MCP server is edited and signed in to, and a link from another site signs in', SLOW, async context => {
  const place = project()
  const { url, seen } = await guardedServer()
  const file = `${place.home}/mcp.json`
  const local = { command: 'true', env: { API_TOKEN: 'written-by-hand', OLD: '1' }, approval_mode: 'auto' }
  place.write(file, JSON.stringify({ mcpServers: { local } }))
  const app = await openSettings(context, place, { env: { TEAM_TOKEN: 'from-the-service' } })
  const { page, click, submit, row, act, field, closed } = app

  await app.visit('mcp')
  await act('local', 'Edit')
  const shown = await field('Variables').inputValue()
  expect(shown).toBe('API_TOKEN=••••••••\nOLD=1')
  await submit({ Variables: shown.replace('OLD=1', 'NEW="a b"'), 'Ask me': 'writes' })
  await closed()
  const edited = { ...local, env: { API_TOKEN: 'written-by-hand', NEW: 'a b' }, approval_mode: 'writes' }
  expect(JSON.parse(place.read(file)).mcpServers.local).toEqual(edited)

  await click('Add')
  await submit({ Name: 'far', 'It is': 'url', URL: url, Headers: 'X-Token=plain-secret' })
  await app.refusedAt('Headers', 'with no quotes')
  await submit({ Headers: `X-Token='\${TEAM_TOKEN}'` })
  const runTest = () => row('far').getByRole('button', { name: 'Test' }).click()
  await runTest()
  await textOf(row('far')).toMatch(/failed[\s\S]*Sign in to it/)
  await act('far', 'Sign in')
  const link = page.getByRole('link', { name: 'Open the sign-in page' })
  const [tab] = await Promise.all([page.context().waitForEvent('page'), link.click()])
  await textOf(row('far')).toMatch(/ready[\s\S]*look_up/)
  await tab.close()
  expect(seen.headers['x-token']).toBe('from-the-service')
  await act('far', 'Sign out')
  await textOf(row('far')).toContain('failed')
  await page.reload()
  await textOf(row('far')).toContain('failed')
  await act('far', 'Edit')
  await submit({ Headers: 'X-Team: blue' })
  await closed()
  expect(JSON.parse(place.read(file)).mcpServers.far.headers).toEqual({ 'X-Team': 'blue' })

  const fresh = await newLink(place)
  const site = await serve((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<a href="${fresh.url}">dscode</a>`),
  )
  const visitor = await page.context().newPage()
  await page.context().clearCookies()
  // To a browser, localhost and 127.0.0.1 are two sites.
  await visitor.goto(`http://localhost:${site}`)
  await visitor.getByRole('link').click()
  await visitor.getByRole('link', { name: 'MCP servers' }).click()
  await visitor.getByRole('listitem', { name: 'far' }).waitFor()
  await visitor.close()
})
