import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../../lib/hash.ts'
import { WITHOUT_SNAPSHOTS } from '../rewind/support.ts'
import { bash, requireSandbox } from '../sandbox/support.ts'
import { calls, project, ROOT, says } from '../support/project.ts'
import { desk, READY } from '../tui/support.ts'

const SETTINGS = '.claude/settings.json'
const USER_FILE = '../dscode-home/hooks.json'
const guards = (...hooks: object[]) => JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks }] } })
const NO_PUBLISHING = { type: 'command', command: 'grep -q "npm publish" && exit 2' }
const outputs = run => run.toolResults.map(({ output }) => output.trimEnd())
const echo = () => [bash('echo ran'), says('Done.')]

test("in Claude Code's file only exit 2 blocks, and another exit is told once", async context => {
  await requireSandbox(context)
  const here = project({ ...WITHOUT_SNAPSHOTS, [SETTINGS]: guards(NO_PUBLISHING) })
  const run = await here.turn([bash('echo one'), bash('echo npm publish'), bash('echo two'), says('Done.')])
  expect(outputs(run)).toEqual(['one', expect.stringMatching(/^Denied: A hook refused/), 'two'])
  expect(run.notices.filter(text => text.includes('Only exit 2 blocks'))).toHaveLength(1)
})

test.for([
  [{ command: 'exit 3' }, /^ran$/],
  [{ command: 'exit 255' }, /^ran$/],
  [{ command: `echo '{"decision": '` }, /^ran$/],
  [{ command: `echo '{"decision":"block","reason":"No"}'; exit 1` }, /^Denied.*No$/],
  [{ command: 'exit 1', onFailure: 'block' }, /^Denied/],
  [{ command: 'exit 1', exitCodes: undefined }, /^Denied/],
  [{ command: './missing.sh' }, /^Denied.*code 127/],
  [{ command: './plain.txt', args: [] }, /^Denied.*code 126/],
  [{ command: 'kill -KILL $$' }, /^Denied.*code 137/],
  [{ command: 'sleep 60', timeout: 0.2 }, /^Denied.*timed out/],
])('with "exitCodes": "claude", %j gives %s', async ([handler, expected]) => {
  const files = { ...WITHOUT_SNAPSHOTS, 'plain.txt': '', [USER_FILE]: guards({ exitCodes: 'claude', ...handler }) }
  expect(outputs(await project(files).turn(echo(), ['--sandbox', 'external']))[0]).toMatch(expected)
})

test('a file that 0.1.0 pinned keeps the strict rule until it is accepted again', async context => {
  await requireSandbox(context)
  const text = guards(NO_PUBLISHING)
  const here = project({ ...WITHOUT_SNAPSHOTS, [SETTINGS]: text })
  here.write(join(here.home, 'state.sqlite3'), readFileSync(join(ROOT, 'test/release/0.1.0/state.sqlite3')))
  here.query('INSERT INTO trusted_workspaces VALUES (?, 1)', here.cwd)
  const pin = 'INSERT INTO trust_pins (workspace, path, hash, text) VALUES (?, ?, ?, ?)'
  here.query(pin, here.cwd, SETTINGS, sha256(text), text)

  // Neither --trust nor a script's plain `trust add` is the user's yes.
  expect(await here.run(['trust', 'add'])).toMatchObject({ code: 0, stderr: expect.stringContaining('add --yes') })
  const strict = await here.turn(echo())
  expect(outputs(strict)[0]).toMatch(/^Denied.*code 1/)
  expect(strict.notices.join()).toContain('Run "dscode trust add" to accept it again')
  expect((await here.run(['doctor'])).stdout).toContain('was accepted in dscode 0.1.0')

  await here.run(['trust', 'add', '--yes'])
  expect(outputs(await here.turn(echo()))).toEqual(['ran'])
})

test('what is not used of a hook file is named once, and doctor lists it before any session', async () => {
  const hooks = {
    PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }],
    FileChanged: [{ hooks: [{ type: 'command', command: 'true' }] }],
    PreCompact: [{ hooks: [{ type: 'command', command: 'true', statusMessage: 'Saving' }] }],
  }
  const here = project({ [SETTINGS]: JSON.stringify({ hooks }) })
  const parts = 'PreToolUse hooks of the type prompt, FileChanged hooks, the hook field statusMessage'
  expect((await here.run(['doctor'])).stdout).toMatch(new RegExp(`warning +unused .*${parts}`))
  const [first, second] = [await here.turn([says('Done.')]), await here.turn([says('Done.')])]
  expect(first.stderr + first.stdout).toContain(parts)
  expect(second.stderr + second.stdout).not.toMatch(/Not used|skipped/)
})

const NOTIFYING = {
  [USER_FILE]: JSON.stringify({
    Notification: [
      { hooks: [{ command: 'cat >> seen.jsonl; sleep 60' }] },
      { matcher: 'idle_prompt', hooks: [{ command: 'cat >> idle.jsonl' }] },
    ],
  }),
  '../dscode-home/config.yml': '- id: hooks\n  config: { idleSeconds: 0 }\n',
}

test('Notification tells of an approval, a question and an idle session, and holds none up', async context => {
  const script = [
    calls('write', { path: 'a.txt', content: 'x' }),
    calls('ask_user', { questions: [{ question: 'Which one?', options: [{ label: 'Red' }, { label: 'Blue' }] }] }),
    says('Finished.'),
  ]
  const here = await desk(context, script, NOTIFYING)
  const types = (file: string) =>
    here.exists(file) ? (here.read(file).match(/(?<=notification_type":")\w+/g) ?? []) : []
  const seen = (file: string) => expect.poll(() => types(file), { timeout: 20_000 })
  const screen = await here.open(['--trust', '--permission', 'ask', 'Go.'])
  await seen('seen.jsonl').toEqual(['permission_prompt'])
  await screen.shows(READY)
  screen.type('y')
  await seen('seen.jsonl').toEqual(['permission_prompt', 'elicitation_dialog'])
  await screen.shows(new RegExp(`Which one.*Blue.*${READY}`, 's'))
  screen.type('\r')
  await seen('seen.jsonl').toEqual(['permission_prompt', 'elicitation_dialog', 'idle_prompt'])
  await seen('idle.jsonl').toEqual(['idle_prompt'])
  expect(JSON.parse(here.read('idle.jsonl'))).toMatchObject({
    hook_event_name: 'Notification',
    message: 'dscode is waiting for your input',
  })
})

test('with nobody there, Notification does not fire', async () => {
  const here = project(NOTIFYING)
  const script = [calls('write', { path: 'a.txt', content: 'x' }), bash('sleep 1'), says('Done.')]
  const run = await here.run(['exec', '--json', '--trust', '--permission', 'ask', '--allow', 'bash', 'Go.'], { script })
  const logged = here.events(run.result.sessionId).map(({ type }) => type)
  expect(logged).toContain('approval.asked')
  expect(logged).not.toContain('hook.started')
})
