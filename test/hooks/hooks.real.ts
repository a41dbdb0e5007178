import { expect, test } from 'vitest'
import { holds, parseCondition } from '../../plugins/hooks/condition.ts'
import { matchedName, readHooks } from '../../plugins/hooks/definition.ts'
import { WITHOUT_SNAPSHOTS } from '../rewind/support.ts'
import { bash, growTree, requireSandbox, writesAfterTurns } from '../sandbox/support.ts'
import { calls, project, says } from '../support/project.ts'

const on = (matcher: string, command: string, more = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
})
const prints = (value: object) => `echo '${JSON.stringify(value)}'`
const specific = (hookSpecificOutput: object) => prints({ hookSpecificOutput })
const RECORD = 'cat /dev/stdin >> "$CLAUDE_PROJECT_DIR/seen.jsonl"'
const USER_FILE = '../dscode-home/hooks.json'
const withUserHooks = (hooks: object, files = {}) =>
  project({ ...WITHOUT_SNAPSHOTS, [USER_FILE]: JSON.stringify({ hooks }), ...files })
const seen = here => here.read('seen.jsonl').trim().split('\n').map(JSON.parse)
const outputs = run => run.toolResults.map(({ output }) => output.trimEnd())

test('every event of a session fires in order, with the names and fields of Claude Code', async () => {
  const events =
    'SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure Stop SessionEnd'
  const here = withUserHooks(Object.fromEntries(events.split(' ').map(event => [event, [on('', RECORD)]])))
  const script = [calls('write', { path: 'a.txt', content: 'x' }), bash('exit 3'), says('Done.')]
  const run = await here.turn(script, ['--permission', 'ask', '--allow', 'bash'])

  const common = { session_id: run.result.sessionId, cwd: here.cwd, permission_mode: 'default' }
  const writing = { tool_name: 'Write', tool_input: { file_path: `${here.cwd}/a.txt` }, tool_use_id: 'call_0_0' }
  // SessionEnd's hook gets little time, so on a slow machine only its start is certain.
  const inputs = seen(here).slice(0, 8)
  expect(inputs).toMatchObject([
    { ...common, hook_event_name: 'SessionStart', source: 'startup' },
    { hook_event_name: 'UserPromptSubmit', prompt: 'Do the task.' },
    { hook_event_name: 'PreToolUse', ...writing },
    { hook_event_name: 'PermissionRequest', ...writing },
    { hook_event_name: 'PostToolUse', ...writing, tool_response: { success: true } },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'exit 3' } },
    { hook_event_name: 'PostToolUseFailure', tool_response: { exitCode: 3 } },
    { hook_event_name: 'Stop', stop_hook_active: false, last_assistant_message: 'Done.' },
  ])
  const transcript = here.read(seen(here)[0].transcript_path).trim().split('\n').map(JSON.parse)
  expect(transcript.map(({ message }) => message.content)).toMatchObject([
    'Do the task.',
    [{ type: 'tool_use', name: 'Write', input: { file_path: 'a.txt' } }],
    [{ type: 'tool_result', tool_use_id: 'call_0_0', is_error: false }],
    [{ type: 'tool_use', name: 'Bash' }],
    [{ is_error: true }],
    [{ type: 'text', text: 'Done.' }],
  ])
  const logged = here.events(run.result.sessionId).filter(({ type }) => type === 'hook.started')
  expect(logged.map(({ actor }) => actor)).toEqual([
    ...inputs.map(input => `hook:${input.hook_event_name}`),
    'hook:SessionEnd',
  ])
})

test('PreToolUse denies by exit code, by JSON and by failing, and can ask but never allow', async () => {
  const when = (word: string, command: string, more = {}) => on('Bash', `if grep -q ${word}; then ${command}; fi`, more)
  const here = withUserHooks({
    PreToolUse: [
      when('w-exit', 'echo Not that >&2; exit 2'),
      when(
        'w-json',
        `echo Checking; ${specific({ permissionDecision: 'deny', permissionDecisionReason: 'Nor this' })}`,
      ),
      when('w-crash', 'exit 1'),
      when('w-garbled', `echo '{"decision": '`),
      when('w-ask', specific({ permissionDecision: 'ask', permissionDecisionReason: 'Sure?' })),
      when('w-swap', specific({ updatedInput: { command: 'echo w-swap gently' } })),
      when('w-risky', specific({ updatedInput: { command: 'echo w-exit' } })),
      on('Bash', 'exit 2', { if: 'Bash(git push *)' }),
      on('Glob', 'sleep 60', { timeout: '0.2' }),
      on('memory|Grep', specific({ permissionDecision: 'allow' })),
      on('^Wri', `if grep -q 'file_path":"[^"]*[.]env'; then exit 2; fi`),
    ],
    PermissionRequest: [
      on('memory', specific({ decision: { behavior: 'allow' } })),
      on('WebFetch', specific({ decision: { behavior: 'deny', message: 'Stay offline' } })),
    ],
  })
  const listing = { name: 'read', arguments: { path: '.' } }
  const patch = '*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: prod.env\n+b\n*** End Patch'
  const script = [
    ...['exit', 'json', 'crash', 'garbled', 'ask', 'swap', 'risky'].map(word => bash(`echo w-${word}`)),
    calls('glob', { pattern: '*' }),
    calls('memory', { action: 'write', name: 'a', content: 'b' }),
    calls('apply_patch', { input: patch }),
    calls('web_fetch', { url: 'https://example.invalid/' }),
    says('Done.'),
  ]
  const run = await here.run(['exec', '--json', '--trust', '--sandbox', 'external', 'Go.'], {
    // Three denials in a row would end the turn.
    script: script.map(step => (step.calls ? { calls: [...step.calls, listing] } : step)),
  })

  const toolResults = run.toolResults.filter(({ name }) => name !== 'read')
  expect(outputs({ toolResults })).toEqual(
    [
      /^Denied: A hook refused it: Not that$/,
      /^Denied: .*Nor this$/,
      /^Denied: .*exited with code 1/,
      /^Denied: .*JSON is not valid/,
      /^Denied: A hook asks: Sure\? Nobody can approve/,
      // A changed call is judged anew, and its result is also that of the call which it replaces.
      ...Array(2).fill(/^w-swap gently$/),
      ...Array(2).fill(/^Denied: A hook refused it: Not that$/),
      /^Denied: .*timed out after 0.2 s/,
      /^Denied: .*Nobody can approve/,
      /^Denied: A hook refused it/,
      /^Denied: .*Stay offline$/,
    ].map(pattern => expect.stringMatching(pattern)),
  )
  expect(here.exists('a.txt')).toBe(false)
})

test('hooks give context and feedback, keep a turn going, and otherwise fail without harm', async () => {
  const here = project({
    'a.txt': 'text\n',
    '.claude/settings.json': JSON.stringify({ hooks: { UserPromptSubmit: [on('', 'exit 2')] } }),
    '.claude/settings.local.json': '{ "disableAllHooks": true }',
  })
  const hooks = {
    SessionStart: [on('startup', 'echo On branch main'), on('resume', 'echo Resumed')],
    UserPromptSubmit: [
      on('', specific({ additionalContext: 'Ticket 7' })),
      on('', 'exit 1'),
      on('', 'echo', { args: ['$HOME;', `\${CLAUDE_PROJECT_DIR}`] }),
      on('', 'sleep 600', { async: true }),
    ],
    PostToolUse: [on('Read', 'echo Lint failed >&2; exit 2'), on('read', prints({ systemMessage: 'For you' }))],
    Stop: [on('', `grep -q '"stop_hook_active":true' || ${prints({ decision: 'block', reason: 'Run the tests' })}`)],
  }
  const script = [calls('read', { path: 'a.txt' }), says('Done.'), says('Tested.')]
  const run = await here.turn(script, here.patch([{ id: 'hooks', config: { hooks } }]))

  expect(run.result).toMatchObject({ reason: 'completed', text: 'Tested.' })
  const [first, , last] = run.model.requests.map(({ messages }) => JSON.stringify(messages))
  expect(first).toMatch(/On branch main.*Ticket 7.*Do the task/)
  expect(first).toContain(`$HOME; ${here.cwd}`)
  expect(last).toMatch(/Lint failed.*Run the tests/)
  expect(last).not.toMatch(/Resumed|For you/)
  expect(run.notices.join('\n')).toMatch(/UserPromptSubmit hook "exit 1" failed.*\nFor you/)
})

test.each([
  ['a refused prompt', { UserPromptSubmit: [on('', 'echo No secrets >&2; exit 2')] }, 0, 'No secrets'],
  ['continue: false', { UserPromptSubmit: [on('', prints({ continue: false, stopReason: 'Shut' }))] }, 0, 'Shut'],
  ['a Stop hook that is never content', { Stop: [on('', 'exit 2')] }, 9, 'still objects'],
])('%s exits 3', async (_name, hooks, requests, reason) => {
  const run = await withUserHooks(hooks).turn(says('Done.'))
  expect(run.code).toBe(3)
  expect(run.model.requests).toHaveLength(requests)
  expect(run.result.error).toContain(reason)
})

test('compaction, clearing and child sessions have their events', async () => {
  const events = ['PreCompact', 'PostCompact', 'SubagentStart', 'SubagentStop']
  const here = withUserHooks({
    ...Object.fromEntries(events.map(event => [event, [on('*', RECORD)]])),
    SessionStart: [on('compact|clear', RECORD)],
  })
  const child = `export default { needs: ['tools', 'agent'], setup({ tools, agent }) {
    tools.add({ name: 'delegate', effect: 'session', async run(_, { session: parent }) {
      const session = await agent.open({ parent })
      agent.send({ session, actor: 'model', content: 'Help.' })
      await agent.idle(session)
      await agent.close(session)
      return 'word '.repeat(3000)
    } })
  } }`
  await here.turn([calls('delegate'), says('Helped.'), says('Done.')], here.plugin('child', child))
  await here.turn(says('More.'), ['--continue'])
  await here.run(['exec', '--continue', '/compact'], { script: says('A summary.') })
  await here.run(['exec', '--continue', '/clear'])

  expect(seen(here)).toMatchObject([
    { hook_event_name: 'SubagentStart', agent_id: expect.any(String), agent_type: 'general-purpose' },
    { hook_event_name: 'SubagentStop', last_assistant_message: 'Helped.' },
    { hook_event_name: 'PreCompact', trigger: 'manual' },
    { hook_event_name: 'PostCompact', trigger: 'manual' },
    { hook_event_name: 'SessionStart', source: 'compact' },
    { hook_event_name: 'SessionStart', source: 'clear' },
  ])
})

const PROJECT_HOOKS = {
  ...WITHOUT_SNAPSHOTS,
  '.claude/settings.json': JSON.stringify({
    permissions: { allow: ['Bash'] },
    hooks: { PreToolUse: [on('Glob', `${RECORD}; touch "$CLAUDE_PROJECT_DIR/../outside" || true`)] },
  }),
  '.claude/settings.local.json': JSON.stringify({
    hooks: { Stop: [on('', `grep -q Done "$(grep -o '/[^"]*transcript.jsonl')" && touch ended`)] },
  }),
}
const GLOB = [calls('glob', { pattern: '*' }), says('Done.')]

test('a project’s hooks need trust and their pin, and leave the sandbox only by the user’s word', async context => {
  requireSandbox(context)
  const here = project(PROJECT_HOOKS)
  await here.run(['exec', 'Go.'], { script: GLOB })
  expect(here.exists('seen.jsonl')).toBe(false)

  const confined = await here.turn(GLOB)
  expect(confined.toolResults[0].ok).toBe(true)
  expect(seen(here)).toHaveLength(1)
  expect([here.exists('ended'), here.exists('../outside')]).toEqual([true, false])

  const full = await here.turn(GLOB, ['--permission', 'danger-full-access'])
  expect(full.notices.join()).toContain("the project's hooks run without a sandbox")

  here.write('.claude/hooks/new.sh', 'true')
  expect((await here.turn(GLOB)).notices.join()).toContain('.claude/settings.json stays off')
  expect(seen(here)).toHaveLength(2)
})

test('a protected file that the user makes just after a sandboxed Stop hook stays', async context => {
  requireSandbox(context)
  const hooks = { Stop: [on('', 'touch ended')] }
  const here = project({ ...WITHOUT_SNAPSHOTS, '.claude/settings.json': JSON.stringify({ hooks }) })
  growTree(here)
  const frontEnd = writesAfterTurns('AGENTS.md')
  await here.run(['run', '--trust', ...here.plugin('front', frontEnd)], { script: says('Done.') })
  expect([here.exists('ended'), here.exists('AGENTS.md')]).toEqual([true, true])
})

test('without a sandbox, a project’s hook does not run until the user exempts the project', async () => {
  const here = project(PROJECT_HOOKS)
  const noSandbox = { id: 'sandbox', disabled: true }
  const refused = await here.turn(GLOB, here.patch([noSandbox]))
  expect(outputs(refused)[0]).toMatch(/^Denied: .*hooks.unsandboxedProjects/)
  expect(here.exists('seen.jsonl')).toBe(false)

  await here.turn(GLOB, here.patch([noSandbox, { id: 'hooks', config: { unsandboxedProjects: [here.cwd] } }]))
  expect(here.exists('../outside')).toBe(true)
})

test('a hand-typed file loads, and each broken part is named and skipped', async () => {
  const typed = [
    '\ufeff{ // 钩子',
    '"Stop": [{ "hooks": [{ "command": "echo 好", }, { "type": "prompt" }] }, { "matcher": "(", "hooks": [] }],',
    '"Stopp": [], }',
  ]
  const here = project({ [USER_FILE]: typed.join('\r\n'), '.claude/settings.json': '{\n"hooks" {}}' })
  const { code, stdout, stderr } = await here.run(['exec', '--trust', '/hooks'])

  expect(code).toBe(0)
  expect(stdout).toBe(`Stop: echo 好\n  ${here.home}/hooks.json; runs with your own rights\n`)
  expect(stderr).toContain('.claude/settings.json:2: not valid JSON')
  expect(stderr).toMatch(/Stop\[0\]\.hooks\[1\] is skipped: .*"command"/)
  expect(stderr).toContain('Stop[1] is skipped: Invalid regular expression')
  expect(stderr).toContain('Stopp is skipped: dscode has no such event')
})

test('a hook that ignores a large input, or leaves a process behind, holds nothing up', async context => {
  requireSandbox(context)
  const hooks = (command: string) => ({ PreToolUse: [on('Write', command)] })
  const here = withUserHooks(hooks('sleep 300 & exit 0'), {
    '.claude/settings.json': JSON.stringify({ hooks: hooks('sleep 300 & true') }),
  })
  const run = await here.turn([calls('write', { path: 'big.txt', content: 'x'.repeat(5e5) }), says('Done.')])
  expect(run.toolResults).toMatchObject([{ ok: true }])
})

test.each([
  ['Bash(git push *)', { command: 'make && FAST=1 git  push' }, true],
  ['Bash(git push:*)', { command: 'git status' }, false],
  ['Bash(rm *)', { command: 'confirm it' }, false],
  ['Edit(*.ts)', { file_path: '/work/src/a.ts' }, true],
  ['Edit(src/**/*.ts)', { file_path: '/work/src/a.tsx' }, false],
  ['Read', { command: 'ls' }, false],
])('the condition %s on %j is %s', (rule, input, expected) => {
  expect(holds(parseCondition(rule), [input.command ? 'Bash' : 'Write'], input)).toBe(expected)
})

test('a matcher names a tool however it is typed, and a rule in its place is refused aloud', () => {
  const warnings = []
  const matchers = ['BASH', ' Ｂａｓｈ，Edit', 'Bash(Output)?', 'Edit', 'Bash(git push *)', 'Bash(rm:*)']
  const table = { PreToolUse: matchers.map(matcher => on(matcher, 'true')) }
  const hooks = readHooks(table, { source: 'hooks.json', confined: false }, text => warnings.push(text))
  expect(hooks.map(hook => matchedName(hook, ['Bash'], ['bash']))).toEqual(['Bash', 'Bash', 'Bash', undefined])
  expect(warnings).toEqual(Array(2).fill(expect.stringContaining(`in the hook's "if"`)))
})
