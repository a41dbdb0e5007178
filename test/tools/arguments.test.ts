import { join } from 'node:path'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { RegisteredTool } from '../../plugins/tools/registered.ts'
import { call, mcpProject, node, real } from '../mcp/support.ts'
import { setUp } from '../permissions/support.ts'
import { project, ROOT, says } from '../support/project.ts'

const together = cases => [{ calls: cases.map(([name, args]) => call(name, args)) }, says('Done.')]
const answers = run => run.model.requests[1].messages.filter(({ role }) => role === 'tool').map(m => m.content.trim())
const has = (text: string) => expect.stringContaining(text)
const refused = (name: string) => expect.stringMatching(new RegExp(`^Invalid arguments.* ${name}: .*Nothing ran`))

test("built-in tools honour other agents' arguments, and name those that they cannot", async () => {
  const p = project({ 'a.toml': 'one\nTwo\nthree\n', 'sub/b.py': 'two\n', 'e.txt': 'x x y\n' })
  const sub = join(p.cwd, 'sub')
  const cases = [
    ['read', { filePath: 'a.toml', offset: '3', limit: null }, '3\tthree'],
    ['read', { file_path: 'a.toml', end_line: '2', start_line: 2 }, expect.stringMatching(/^2\tTwo\n\[/)],
    ['read', { arguments: '{"path": "sub/b.py"}' }, '1\ttwo'],
    ['read', { path: 'a.toml', file_path: 'e.txt' }, refused('file_path')],
    ['grep', { pattern: 'two', include: '*.toml', '-i': 'true', '-A': 1 }, 'a.toml:2:Two\na.toml-3-three'],
    ['grep', { pattern: 'TWO', case_sensitive: false, type: 'py', output_mode: 'files_with_matches' }, 'sub/b.py'],
    ['grep', { pattern: 'two', output_mode: 'count' }, refused('output_mode')],
    ['grep', { pattern: 'two', '-c': 1 }, refused('-c')],
    ['edit', { file_path: 'e.txt', oldString: 'x', newString: 'z', replaceAll: 'true' }, has('in 2 places')],
    ['edit', { path: 'e.txt', edits: [{ oldText: 'y', newText: 7 }], instruction: 'Do' }, has('not use "instruction"')],
    ['write', '{"path": "no.txt", "content": 1.0}', refused('content')],
    ['read', '{"path": "a.toml", "limit": 1234567890123456789}', has('too long to keep exactly')],
    ['write', { path: 'no.txt', content: 'x', append: true }, refused('append')],
    ['bash', { command: ['bash', '-lc', 'export A=1; pwd'], workdir: 'sub', timeout: 120_000 }, sub],
    ['bash', { cmd: 'echo $A; pwd', description: 'Look' }, `1\n${p.cwd}`],
    ['bash', { command: ['printf', '%s|', 'a b', '$A'] }, 'a b|$A|'],
    ['bash', { command: 'touch no.txt', cwd: 'absent' }, has('absent is not a folder')],
    ['bash', { command: 'touch no.txt', env: { A: '1' } }, refused('env')],
    [
      'update_plan',
      { todos: [{ content: 'A', status: 'Completed', id: '1' }] },
      expect.stringMatching(/1 of 1.*"id"/s),
    ],
    ['code', { code: "return tools.read({ file_path: 'a.toml', offset: '3' })" }, '3\tthree'],
  ]
  const run = await p.turn(together(cases))
  expect(answers(run)).toEqual(cases.map(([, , answer]) => answer))
  expect([p.read('e.txt'), p.exists('no.txt')]).toEqual(['z z 7\n', false])

  const [, second] = run.model.requests
  const written = second.messages.find(message => message.tool_calls).tool_calls
  expect(written.map(each => JSON.parse(each.function.arguments))).toEqual(
    cases.map(([, args]) => (typeof args === 'string' ? JSON.parse(args) : args)),
  )
  const logged = p.events(run.result.sessionId).find(({ type, data }) => type === 'tool.call' && data.name === 'bash')
  expect(logged.data.arguments).toEqual({ command: 'export A=1; pwd', cwd: 'sub', timeout: 120 })
  expect(logged.data.action.cwd).toBe(sub)
})

test('rules and approvals judge the converted call, and a directory as they judge cd', async () => {
  const p = setUp({ '.env': 'secret', 'sub/a': '', 'private/a': '', '../user/.ssh/key': '' })
  const cases = [
    [['read', { filePath: '.env' }], 'denied'],
    [['bash', { cmd: ['bash', '-lc', 'rm sub/a'] }], 'denied'],
    [['bash', { command: 'ls', workdir: p.cwd }], 'runs'],
    ...Object.entries({ sub: 'runs', '..': 'asks', private: 'denied', '~/.ssh': 'denied' }).flatMap(([cwd, fate]) => [
      [['bash', { command: `cd ${cwd} && ls` }], fate],
      [['bash', { command: 'ls', cwd }], fate],
    ]),
    [['bash', { command: 'ls > out', cwd: 'sub' }], 'denied'],
  ]
  const denied = ['read(./.env)', 'bash(rm *)', 'bash(cd private)', 'write(./sub/out)'].flatMap(rule => [
    '--deny',
    rule,
  ])
  expect(await p.judged(cases, ['--allow', 'bash(ls)', '--allow', 'bash(cd sub)', ...denied])).toEqual(cases)
})

test('plugin and MCP tools get converted values and the extras that they allow, and hooks see the same', async () => {
  const p = mcpProject()
  const note = p.write('../user/note.txt', 'one\ntwo\n')
  p.configure({
    all: { ...node(real('everything')), approval: 'auto' },
    fs: { ...node(real('filesystem'), p.userHome), approval: 'auto' },
  })
  const hook = { matcher: 'mcp__all__get-sum', hooks: [{ type: 'command', command: 'cat > hook.json' }] }
  p.write('.claude/settings.json', JSON.stringify({ hooks: { PreToolUse: [hook] } }))
  const plugin = p.plugin(
    'mine',
    `import * as z from '${join(ROOT, 'node_modules/zod/index.js')}'
    export default { needs: ['tools'], setup({ tools }) {
      const echo = (name, parameters) => tools.add({ name, parameters, effect: 'read', run: args => JSON.stringify(args) })
      echo('plain', z.object({ max_count: z.number().optional() }))
      echo('loose', z.looseObject({ n: z.number() }))
      echo('silent', { type: 'object', properties: { n: { type: 'number' }, dry_run: { type: 'boolean' } } })
      echo('closed', { type: 'object', properties: {}, additionalProperties: false })
    } }`,
  )
  const dropped = '\n[plain does not use "extra", and ran without.]'
  const cases = [
    ['plain', { maxCount: '2', extra: 1 }, `{"max_count":2}${dropped}`],
    ['code', { code: 'return JSON.parse(await tools.plain({ max_count: 3, extra: 1 })).max_count' }, `3${dropped}`],
    ['loose', { n: '2', extra: '3' }, '{"n":2,"extra":"3"}'],
    ['silent', { n: '2', extra: '3' }, '{"n":2,"extra":"3"}'],
    ['silent', { dryRun: true }, '{"dryRun":true}\n[silent got "dryRun" as written; its parameter is "dry_run".]'],
    ['closed', { extra: 1 }, expect.stringMatching(/"extra".*Nothing ran/)],
    ['mcp__fs__read_multiple_files', { paths: note }, has('one\ntwo')],
    ['mcp__fs__edit_file', { path: note, edits: '[{"old_text": "two", "new_text": 2}]', dryRun: 'false' }, has('+2')],
    ['mcp_call', { name: 'mcp__all__get-sum', arguments: '{"a": "2", "b": 3, "c": "4"}' }, has('2 and 3 is 5')],
  ]
  const run = await p.unattended(together(cases), plugin)
  expect(answers(run)).toEqual(cases.map(([, , answer]) => answer))
  expect(p.read(note)).toBe('one\n2\n')
  expect(JSON.parse(p.read('hook.json')).tool_input).toEqual({ a: 2, b: 3, c: '4' })
})

const REFUSED = Symbol('refused')
const tree = z.object({
  n: z.number(),
  get kids() {
    return z.array(tree).optional()
  },
})
const nested = z.lazy(() => z.union([z.number(), z.array(nested)]))
const shapes = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('a'), v: z.number() }),
  z.object({ kind: z.literal('b'), v: z.string() }),
])

test.for([
  [z.union([z.string(), z.number()]), '2', '2'],
  [z.number().nullable().optional(), null, null],
  [z.number().nullable(), 'null', null],
  [z.string().optional(), 'null', 'null'],
  [z.preprocess(given => String(given).split(' '), z.array(z.string())), 'a b', ['a', 'b']],
  [z.array(z.number()), '3', [3]],
  [z.array(z.string()), '[id].tsx', ['[id].tsx']],
  [z.array(z.object({ n: z.number() })), '{"n": "1"}', [{ n: 1 }]],
  [z.tuple([z.string(), z.number()]), [1, '1'], ['1', 1]],
  [z.record(z.string(), z.boolean()), { a: 'False' }, { a: false }],
  [tree, { n: 1, kids: { n: '2', kids: null } }, { n: 1, kids: [{ n: 2 }] }],
  [shapes, { kind: 'a', v: '2' }, { kind: 'a', v: 2 }],
  [nested, 'abc', REFUSED],
  [z.boolean(), 'yes', REFUSED],
  [z.number(), '', REFUSED],
  [z.number(), '007', REFUSED],
  [z.number(), '9007199254740993', REFUSED],
  [z.int(), '2.5', REFUSED],
  [z.string(), 1.1, REFUSED],
  [z.string(), { a: 1 }, REFUSED],
  [z.array(z.string()), 'a, b', REFUSED],
  [z.array(z.string()), '["a"', REFUSED],
])('a value is converted only if it is invalid and its meaning is plain: %#', async ([schema, given, wanted]) => {
  // The other argument makes the call as a whole invalid.
  const parameters = z.object({ x: schema, other: z.number() })
  const reading = new RegisteredTool({ name: 't', description: '', parameters, run: () => '' }).readArguments({
    x: given,
    other: '1',
  })
  if (wanted === REFUSED) await expect(reading).rejects.toThrow(/: x\b/)
  else expect((await reading).value).toEqual({ x: wanted, other: 1 })
})
