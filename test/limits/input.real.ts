import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { parseList } from '../../host/overlay-syntax.ts'
import { sizeCounter } from '../../lib/bounded-stream.ts'
import { FrontMatter } from '../../lib/front-matter.ts'
import { matchGlobs } from '../../lib/glob.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { parseShallowJson } from '../../lib/nesting.ts'
import { readCommand } from '../../lib/shell/read-command.ts'
import { timedMatch } from '../../lib/timed-match.ts'
import { readReply } from '../../plugins/hooks/reply.ts'
import { setOverlay } from '../../rows/assignments.ts'
import { mcpProject, node } from '../mcp/support.ts'
import { FILLER, nested, writeForEver } from '../support/endless.ts'
import { serve } from '../support/loopback.ts'
import { calls, project, says } from '../support/project.ts'

const overlay = (text: string) => parseList({ file: 'a.yml', text })
const TOO_DEEP = 'is nested over 200 levels deep'

test.each([
  ['a.yml', levels => overlay(nested(levels))],
  ['a.yml', levels => overlay(`${'- '.repeat(levels)}a`)],
  ['a.yml', levels => overlay(`- &a ${nested(100)}\n- ${nested(levels - 101).replace('[]', '[*a]')}`)],
  ['a.json', levels => parseJsonObject(`{"a": ${nested(levels - 1)}, "b": "${'['.repeat(300)}"}`, 'a.json')],
  ['The body', levels => parseShallowJson(`["\\"${'['.repeat(300)}", ${nested(levels - 1)}]`, 'The body')],
  ['--set a', levels => setOverlay([`a${'.b'.repeat(levels)}=1`])],
  ['--set a', levels => setOverlay([`a.b=${nested(levels - 1)}`])],
  ['it', levels => readReply('Stop', { code: 0, stdout: `{"a": ${nested(levels - 1)}}`, stderr: '' })],
])('nesting stops at 200 levels, and the message names %s (%#)', (source, read) => {
  expect(() => read(200)).not.toThrow()
  for (const levels of [201, 20_000]) expect(() => read(levels)).toThrow(new RegExp(`${source}\\S* ${TOO_DEEP}`))
})

test('front matter that is too deep names its file', async () => {
  const matter = await FrontMatter.read({ file: 'a.md', text: `---\nname: "a"\n  ${nested(20_000)}\n---\n` })
  expect(() => matter.text('name')).toThrow(`a.md ${TOO_DEEP}`)
})

test('a stream may be of any length while its events end, even between two chunks', () => {
  const count = sizeCounter({ source: 'It', unit: 'event', megabytes: 0.1 })
  const errors = (...pieces: string[]) => pieces.flatMap(piece => count(Buffer.from(piece))?.message ?? [])
  expect(errors(`${FILLER}\r\n`, '\r\n', `${FILLER}\n`, '\n', `${FILLER}\n`)).toEqual([])
  expect(errors(`${FILLER}\n`)).toEqual(['It sent an event of over 0.1 MB.'])
})

test('deep arguments and a long command are refused, and the turn goes on', async () => {
  const p = project()
  const command = (length: number) => 'echo ran #'.padEnd(length, 'x')
  const run = await p.turn(
    [
      calls('bash', `{"command": "true", "a": ${nested(20_000)}}`),
      calls('bash', { command: command(500_001) }),
      calls('bash', { command: command(500_000) }),
      says('Done.'),
    ],
    p.patch([{ id: 'compaction', disabled: true }]),
  )
  expect(run.toolResults.map(({ output }) => output.trim())).toEqual([
    expect.stringContaining(`the arguments ${TOO_DEEP}`),
    expect.stringContaining('The command is over 500000 characters long'),
    'ran',
  ])
  expect(run.result.text).toBe('Done.')
})

test('an editor that sends too deep a message is told why dscode ends', async () => {
  const run = await project().run(['acp'], { stdin: `{"a": ${nested(20_000)}}\n` })
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(`The editor's message ${TOO_DEEP}`)])
})

test('a command with too many readings counts as one that cannot be parsed', () => {
  const substitutions = (levels: number) => `${'echo $('.repeat(levels)}true${')'.repeat(levels)}`
  const wrapped = (words: number) => `${'env -i '.repeat(6)}echo${' word'.repeat(words)}`
  const commands = [substitutions(31), substitutions(32), substitutions(5000), wrapped(10), wrapped(50_000)]
  expect(commands.map(command => readCommand(command, '/').isBroken)).toEqual([false, true, true, false, true])
})

test("a schema's slow pattern is named, and the model may answer again", async () => {
  const p = project({ 'schema.json': JSON.stringify({ type: 'string', pattern: '^([a-z]+ ?)*$' }) })
  const sentence = 'the quick brown fox jumps over the lazy dog and runs far away from here'
  const run = await p.turn([says(`"${sentence}."`), says(`"${sentence}"`)], ['--output-schema', 'schema.json'])
  expect(run.notices).toEqual([expect.stringMatching(/pattern \^\(\[a-z\]\+ \?\)\*\$ in \S*schema.json took over 1 s/)])
  expect([run.code, run.result.text]).toEqual([0, `"${sentence}"`])
})

test('a slow deny rule denies, and a slow glob fails its call', async () => {
  const name = 'a'.repeat(100)
  const p = project({ [name]: 'secret' })
  const run = await p.turn(
    [calls('read', { path: name }), calls('glob', { pattern: `${'{a,a}'.repeat(50)}b` }), says('Done.')],
    ['--deny', `read(${'*a'.repeat(12)}*b)`],
  )
  expect(run.toolResults.map(({ output }) => output)).toEqual([
    expect.stringMatching(/^Denied: .*The glob .*\*a\*b took over 1 s/),
    expect.stringMatching(/^The glob \*\*\/\{a,a\}.* took over 1 s/),
  ])
})

test('many calls that meet a slow rule do not hold up the end of the run', async () => {
  const name = 'a'.repeat(100)
  const reads = Array.from({ length: 400 }, (_, index) => ({
    name: 'read',
    arguments: { path: index % 2 ? 'b' : name },
  }))
  const args = ['--deny', `read(${'*a'.repeat(12)}*b)`, '--timeout', '1.5']
  const run = await project({ [name]: '', b: '' }).turn({ calls: reads }, args)
  // Three denials in a row may end the turn first.
  expect([3, 124]).toContain(run.code)
  expect(run.result.type).toBe('result')
})

test('slow matchers block the call, and any number of them yields to --timeout', async () => {
  const slow = { matcher: '^((.?){30}){30}!', hooks: [{ command: 'true' }] }
  const settings = (count: number) => JSON.stringify({ hooks: { PreToolUse: Array(count).fill(slow) } })
  const p = project({ '.claude/settings.json': settings(1) })
  const script = [calls('bash', { command: 'true' }), says('Done.')]
  const [{ output }] = (await p.turn(script)).toolResults
  expect(output).toContain(`The hook matcher ${slow.matcher} in .claude/settings.json took over 1 s`)
  const stopped = await project({ '.claude/settings.json': settings(1000) }).turn(script[0], ['--timeout', '1.5'])
  expect([stopped.code, stopped.result.type]).toEqual([124, 'result'])
})

test('matches in a row share their time, and a sound one that follows is not blamed', async () => {
  await nextTurn()
  const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200)
  expect(() => Array.from({ length: 20 }, () => timedMatch(pause, () => 'It'))).toThrow('It took over 1 s')
  const isMatch = matchGlobs(['src/+(a|b).ts', '**/*.md'], {})
  expect(['src/ab.ts', 'src/c.ts', 'docs/a.md'].map(isMatch)).toEqual([true, false, true])
})

test('an MCP server that sends too much or too deep is named and dropped', async () => {
  const p = mcpProject()
  const endless = (type: string, head: string) =>
    serve((_, response) => writeForEver(response.writeHead(200, { 'content-type': type }), head, () => FILLER))
  const deep = p.write('deep.json', `{"jsonrpc": "2.0", "id": 99, "result": {"a": ${nested(20_000)}}}\n`)
  p.configure({
    body: { url: `http://127.0.0.1:${await endless('application/json', '"')}` },
    event: { url: `http://127.0.0.1:${await endless('text/event-stream', 'data: ')}` },
    deep: node('-e', `process.stdin.on('data', () => process.stdout.write(fs.readFileSync(${JSON.stringify(deep)})))`),
  })
  const run = await p.unattended([says('Done.')])
  expect(run.notices.join('\n')).toMatch(/body.*sent a body of over 32 MB/)
  expect(run.notices.join('\n')).toMatch(/event.*sent an event of over 32 MB/)
  expect(run.notices.join('\n')).toMatch(/deep.*sent a message nested over 200 levels deep/)
  expect(run.code).toBe(0)
})
