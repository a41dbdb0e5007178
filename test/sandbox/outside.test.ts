import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resolverPlugin, serve } from '../support/loopback.ts'
import { calls, project, says } from '../support/project.ts'
import { bash, repository, requireSandbox, scripts, unattended } from './support.ts'

test('every tool shares the session’s /tmp unasked, and a link there is judged by its target', async context => {
  const here = repository(context, {
    '../user/.ssh/id': 'ssh-secret',
    '../user/notes.txt': 'private-plan',
    'AGENTS.md': 'Rules.',
  })
  const name = `/tmp/${here.root.slice(-6)}`
  const steps = [
    calls('write', { path: `${name}/AGENTS.md`, content: 'echo one\n' }),
    `sh ${name}/AGENTS.md > ${name}/out.log; ln -s ${name}/out.log near; cd /tmp; ln -s .${name.slice(4)}/out.log far; ln -s ~/.ssh/id key; ln -s ~/notes.txt notes; ln -s ${here.cwd}/AGENTS.md rules`,
    calls('read', { path: '/tmp/key' }),
    calls('read', { path: 'near' }),
    calls('read', { path: '/tmp/notes' }),
    calls('edit', { path: '/tmp/far', old_string: 'one', new_string: 'two' }),
    calls('edit', { path: '/tmp/rules', old_string: 'Rules', new_string: 'None' }),
    calls('grep', { pattern: 'two', path: name }),
    calls('glob', { pattern: `${name}/*.log` }),
  ]
  const { run, outputs } = await unattended(here, steps)
  expect(run.toolResults.map(({ ok }) => ok)).toEqual([true, true, false, true, false, true, false, true, true])
  expect([outputs[0], outputs[7], outputs[8]]).toEqual([
    `Wrote ${name}/AGENTS.md.`,
    `${name}/out.log:1:two`,
    `${name}/out.log`,
  ])
  expect([outputs[2], outputs[4], outputs[6]]).toEqual(
    ['never readable', 'outside the workspace', 'is protected'].map(text => expect.stringContaining(text)),
  )
  expect([existsSync(name), run.result.changedFiles, readdirSync(join(here.home, 'cache/sandbox'))]).toEqual([
    false,
    ['near'],
    ['probed'],
  ])
})

test('a resumed session hears what went with /tmp, and a worktree there is said not to last', async context => {
  const here = repository(context)
  const name = `/tmp/${here.root.slice(-6)}`
  const first = await unattended(here, [`git worktree add -q ${name}; mktemp >/dev/null`])
  expect(first.outputs[0]).toContain(`The worktree ${name} is deleted with the session's /tmp`)
  const { run } = await unattended(here, [], ['--resume', first.run.result.sessionId])
  expect(JSON.stringify(run.model.requests[0].messages)).toContain(`deleted when it closed, with ${name}.]`)
})

test('a write that the user would not find fails or is named, whatever the exit code', async context => {
  const here = repository(context)
  const steps = [
    'tar czf ../backup.tgz README.md | cat',
    'touch /var/tmp/a /run/a ~/.config || true',
    'mkdir -p "$XDG_CONFIG_HOME/tool"; echo a > "$XDG_CONFIG_HOME/tool/settings"',
    'echo "MY_TOKEN is not set"',
  ]
  const { run, outputs } = await unattended(here, steps, [], { env: { MY_TOKEN: 'abcdef123456' } })
  expect(run.toolResults.every(({ ok }) => ok)).toBe(true)
  expect(outputs[0]).toContain(`${here.root}/backup.tgz is read-only in the sandbox`)
  expect(outputs[1].match(/Read-only file system/g)).toHaveLength(3)
  expect(outputs[2]).toContain("tool/settings went to the sandbox's own $XDG_CONFIG_HOME")
  expect(outputs[3]).toContain('--pass-env MY_TOKEN')
})

/** Lets the script type a slash command, as the user would in the middle of a turn. */
const TYPES = `export default { needs: ['tools', 'commands'], setup({ tools, commands }) {
  tools.add({ name: 'type', description: 'Type.', parameters: { type: 'object' }, effect: 'session',
    run: async ({ line }, { session, signal }) => (await commands.run({ session, line, signal })).text })
} }`
const types = (line: string) => calls('type', { line })
const lastOutput = ({ request }) => request.messages.findLast(({ role }) => role === 'tool').content
const SERVER = `const http = require('http')
  for (const [port, host] of [[process.argv[2], '127.0.0.1'], [process.argv[3], 'localhost']])
    http.createServer((request, response) => request.pipe(response)).listen(port, host)`

test('a port that a command listens on is told of, and is the user’s to open only once they publish it', async context => {
  requireSandbox(context)
  const here = project({ 'server.js': SERVER })
  const taken = await serve((_request, response) => response.end('Another server.'))
  const free = 20_000 + (taken % 9000)
  const echo = async (url: string, body: string) => (await fetch(url, { method: 'POST', body })).text()
  const large = 'x'.repeat(5_000_000)
  const seen = {}
  const steps = [
    bash(`node server.js ${free} ${taken}`, { background: true }),
    `until curl -s localhost:${free} localhost:${taken}; do sleep 0.02; done`,
    async () => {
      seen.before = await echo(`http://127.0.0.1:${free}`, 'hi').catch(() => 'refused')
      return types(`/ports publish ${free}`)
    },
    types(`/ports publish ${taken}`),
    async request => {
      seen.same = (await echo(`http://127.0.0.1:${free}`, large)) === large
      seen.other = await echo(/http:\S+/.exec(lastOutput(request))[0], 'hi')
      return types('/ports')
    },
    types(`/ports unpublish ${free}`),
    async () => {
      seen.after = await echo(`http://127.0.0.1:${free}`, 'hi').catch(() => 'refused')
      return bash('true')
    },
  ]
  const { run, outputs, notices } = await unattended(here, steps, here.plugin('types', TYPES))
  expect(seen).toEqual({ before: 'refused', same: true, other: 'hi', after: 'refused' })
  for (const told of [notices, JSON.stringify(run.model.requests[2].messages)])
    expect(told).toContain(`/ports publish ${free}`)
  expect(outputs[4]).toContain(`${free}: listening, published at http://127.0.0.1:${free}`)

  const ahead = [steps[0], steps[1], async () => bash(`echo ${await echo(`http://127.0.0.1:${free}`, 'ahead')}`)]
  const second = await unattended(here, ahead, ['--publish-port', `${free}`])
  expect([second.outputs[2], second.notices]).toEqual([
    'ahead',
    expect.stringContaining(`A browser can open it at http://127.0.0.1:${free}`),
  ])
})

test('a question about a path outside offers its folder, and /add-dir opens one to every tool', async context => {
  const here = repository(context, { '../user/my notes/a.txt': 'A.', '../user/b.txt': '' })
  const folder = join(here.userHome, 'my notes')
  const append = scripts(here)(`echo B. >> "${folder}/a.txt"`)
  const read = calls('read', { path: `${folder}/a.txt` })
  const steps = [
    read,
    append,
    calls('read', { path: '~/b.txt' }),
    types('/add-dir "~/my notes"'),
    append,
    read,
    types('/add-dir ~/.ssh'),
  ]
  const { run, outputs } = await unattended(here, steps, here.plugin('types', TYPES))
  const asked = here.events(run.result.sessionId).filter(({ type }) => type === 'approval.asked')
  expect(asked.map(({ data }) => data.grants)).toEqual([[`read(${folder})`], [`read(${here.userHome}/b.txt)`]])
  expect([outputs[0], outputs[5], outputs[6]]).toEqual(
    [`--add-dir ${folder}`, 'A.B.', 'no folder at'].map(text => expect.stringContaining(text)),
  )
})

test('a plugin’s own /ports or /add-dir takes the place of dscode’s', async () => {
  const here = project()
  const source = `export default { needs: ['commands'], setup({ commands }) {
    for (const name of ['ports', 'add-dir', 'trust']) commands.add({ name, description: 'Mine.', run: () => 'Mine.' })
  } }`
  expect((await here.run(['exec', ...here.plugin('mine', source), '/ports'], { script: says('') })).stdout).toBe(
    'Mine.\n',
  )
})

test('--allow-private-host admits that one name, to commands and to web_fetch', async context => {
  requireSandbox(context)
  const here = project()
  const port = await serve((_request, response) => response.end('From the mirror.'))
  const flags = [...here.plugin('resolver', resolverPlugin({ 'unused.test': port })), '--allow-host', '*.corp.test']
  const steps = [
    'curl -s http://npm.corp.test/',
    calls('web_fetch', { url: 'http://npm.corp.test/' }),
    'curl -s http://a.npm.corp.test/',
  ]
  const { outputs } = await unattended(here, steps, [...flags, '--allow-private-host', 'NPM.corp.test'])
  expect(outputs).toEqual(
    ['From the mirror.', 'From the mirror.', '--allow-private-host a.npm.corp.test admits'].map(text =>
      expect.stringContaining(text),
    ),
  )
  for (const host of ['*.corp.test', '169.254.0.1']) {
    expect((await here.run(['exec', '--allow-private-host', host, 'Go.'])).stderr).toContain('one exact host name')
  }
})
