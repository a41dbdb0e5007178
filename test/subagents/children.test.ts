import { expect, test } from 'vitest'
import { API_KEY, calls, project, says } from '../support/project.ts'
import { desk } from '../tui/support.ts'
import { cast, manage, meeting, requestsOf, resultsOf, STALL, spawn, textIn } from './support.ts'

const count = (text: string, part: string) => text.split(part).length - 1

test('the turn waits for its children, hears each once, and pays for them', async () => {
  const here = project({ '.claude/agents/reader.md': '---\nname: reader\ndescription: Reads.\n---\nPERSONA' })
  const answered = meeting()
  const run = await here.turn(
    cast({
      parent: [
        {
          calls: [
            spawn('plain', { model: 'deepseek-v4-pro', effort: 'low', preset: 'reader' }),
            spawn('twin', { fork: true }),
          ],
        },
        answered.arrive(says('Waiting.')),
      ],
      plain: [answered.after(calls('spawn_agent', spawn('deeper').arguments)), says('PLAIN-REPORT')],
      twin: [answered.after(says('TWIN-REPORT'))],
    }),
    ['--effort', 'ultra'],
  )
  expect(run.code, run.stderr).toBe(0)
  expect(run.model.rejections).toEqual([])
  const [[parent], [plain], [twin]] = ['parent', 'plain', 'twin'].map(name => requestsOf(run, name))
  const heard = textIn(requestsOf(run, 'parent').at(-1))
  expect([count(heard, 'PLAIN-REPORT'), count(heard, 'TWIN-REPORT')]).toEqual([1, 1])
  expect(plain).toMatchObject({ model: 'deepseek-v4-pro', reasoning_effort: 'low' })
  expect([parent.reasoning_effort, twin.reasoning_effort]).toEqual(['max', 'max'])
  expect([parent, twin].map(request => textIn(request).includes('Delegate:'))).toEqual([true, false])
  expect([plain, twin].map(request => textIn(request).includes('Do the task.'))).toEqual([false, true])
  expect([plain, twin].map(request => textIn(request).includes('PERSONA'))).toEqual([true, false])
  expect(resultsOf(run, 'plain')[0]).toContain('There is no tool named "spawn_agent"')
  const added = parent.tools.filter(tool => !plain.tools.some(other => other.function.name === tool.function.name))
  expect(added.map(tool => tool.function.name)).toEqual(['agents', 'spawn_agent'])
  expect(JSON.stringify(added).length).toBeLessThan(1100)
  const [{ usage }] = here.query('SELECT usage FROM spent_by_session WHERE session_id = ?', run.result.sessionId)
  expect(JSON.parse(usage).inputTokens).toBe(100 * run.model.requests.length)
})

test('five at once; they can be listed, steered, stopped and put back to work with the same rights', async () => {
  const here = project({ 'secret.txt': 'Hidden.' })
  const [asked, steered] = [meeting(), meeting()]
  const run = await here.turn(
    cast({
      parent: [
        {
          calls: [
            spawn('../x'),
            spawn('w', { worktree: true }),
            ...['a', 'A', 'b', 'c', 'd', 'e', 'f'].map(name => spawn(name)),
          ],
        },
        asked.after(manage('message', 'a', 'STEER')),
        steered.arrive(manage('wait', 'a')),
        manage('message', 'a', 'AGAIN'),
        manage('wait', 'a'),
        { calls: ['b', 'c', 'd', 'e', 'nobody'].flatMap(name => manage('stop', name).calls) },
        manage('list'),
      ],
      a: [
        () => {
          asked.arrive(undefined)()
          return steered.after(says('Early.'))()
        },
        says('FIRST'),
        calls('read', { path: 'secret.txt' }),
        says('SECOND'),
      ],
      ...Object.fromEntries(['b', 'c', 'd', 'e'].map(name => [name, [STALL]])),
    }),
    ['--deny', 'read(secret.txt)'],
  )
  expect(run.code, run.stderr).toBe(0)
  const results = resultsOf(run, 'parent')
  expect(results[0]).toContain('A name is')
  expect(results[1]).toContain('not in a git repository')
  expect([here.exists('.git'), here.exists(`${here.home}/worktrees`)]).toEqual([false, false])
  expect(results[3]).toContain('already a sub-agent')
  expect(results[8]).toContain('5 sub-agents are already working')
  expect(results.at(-2)).toContain('a, b, c, d, e')
  expect(results.at(-1)).toMatch(/^a \(done\).*\nb \(stopped\)/)
  expect(textIn(requestsOf(run, 'a').at(-1))).toMatch(/STEER[\s\S]*FIRST[\s\S]*AGAIN[\s\S]*deny rule/)
  const heard = textIn(requestsOf(run, 'parent').at(-1))
  expect([count(heard, 'FIRST'), count(heard, 'SECOND'), count(heard, 'was stopped')]).toEqual([1, 1, 4])
})

test.for([true, false])("a child's approval is answered at once in exec (--approve-all: %s)", async approves => {
  const here = project()
  const script = cast({ parent: [{ calls: [spawn('a')] }], a: [calls('write', { path: 'new.txt', content: 'x' })] })
  const flags = approves ? ['--approve-all'] : []
  const run = await here.run(['exec', '--json', '--trust', '--permission', 'ask', ...flags, 'Go.'], { script })
  expect(run.code, run.stderr).toBe(0)
  expect(here.exists('new.txt')).toBe(approves)
  expect(resultsOf(run, 'a')[0].includes('Nobody can approve')).toBe(!approves)
  expect(here.events(run.result.sessionId).filter(({ type }) => type === 'approval.asked')).toHaveLength(1)
})

test("a child's spending ends the parent's turn at its limit", async () => {
  const costly = { ...calls('glob', { pattern: '*' }), usage: { prompt_tokens: 9000, completion_tokens: 10 } }
  const run = await project().turn(cast({ parent: [{ calls: [spawn('a')] }], a: [costly] }), ['--token-budget', '5000'])
  expect(run.code).toBe(3)
  expect(requestsOf(run, 'a')).toHaveLength(1)
})

test.for(['SIGKILL', 'SIGINT'] as const)('after %s, each report arrives once over two resumes', async signal => {
  const here = project()
  const busy = meeting()
  const script = cast({
    parent: [{ calls: [spawn('quick'), spawn('slow')] }, busy.arrive(STALL)],
    quick: [busy.after(says('QUICK-REPORT'))],
    slow: [STALL],
  })
  const { child, output, finished } = await here.start(['exec', '--json', '--trust', 'Go.'], { script })
  await expect.poll(() => output.stdout, { timeout: 30_000 }).toContain('quick has finished')
  child.kill(signal)
  const { sessionId } = (await finished).records[0]
  const resume = () => here.turn(cast({}), ['--resume', sessionId])
  for (const run of [await resume(), await resume()]) {
    expect(run.model.requests).toHaveLength(1)
    const heard = textIn(run.model.requests[0])
    expect([count(heard, 'QUICK-REPORT'), count(heard, '"slow" was stopped')]).toEqual([1, 1])
  }
})

test('an external program needs approval, and gets only its task and configured environment', async () => {
  const here = project()
  const standIn = here.write(
    '../stand-in.cjs',
    `const fs = require('node:fs')
     const task = fs.readFileSync(0, 'utf8')
     fs.writeFileSync('seen.json', JSON.stringify({ task, env: process.env }))
     console.log('OUTSIDE-REPORT')`,
  )
  const programs = {
    codex: { command: [process.execPath, standIn], env: { MODE: 'quiet' }, passEnv: ['ITS_TOKEN'] },
    broken: { command: ['sh', '-c', 'echo Not logged in >&2; exit 7'] },
    missing: { command: ['no-such-program'] },
    slow: { command: ['sleep', '300'], timeoutSeconds: 0.1 },
  }
  const flags = here.patch([{ id: 'subagents', config: { programs } }])
  const script = cast({ parent: [{ calls: [spawn('a', { program: 'codex' })] }] })
  const refused = await here.run(['exec', '--json', '--trust', ...flags, 'Go.'], { script })
  expect(resultsOf(refused, 'parent')[0]).toContain('needs approval')
  expect(here.exists('seen.json')).toBe(false)

  const all = Object.keys(programs).map(program => spawn(program, { program }))
  const run = await here.turn(cast({ parent: [{ calls: all }] }), flags, { env: { ITS_TOKEN: 'abc', OTHER: 'no' } })
  const { task, env } = JSON.parse(here.read('seen.json'))
  expect(task).toBe('Task of codex.')
  // Every process carries a mark by which dscode finds what it leaves running.
  const names = Object.keys(env).filter(name => !name.startsWith('DSCODE_OWNER_'))
  expect(names.sort()).toEqual(['HOME', 'ITS_TOKEN', 'MODE', 'PATH'])
  expect(here.read('seen.json')).not.toContain(API_KEY)
  const heard = textIn(requestsOf(run, 'parent').at(-1))
  for (const part of ['OUTSIDE-REPORT', 'code 7', 'Not logged in', 'no-such-program', 'limit of 0.1 s']) {
    expect(heard).toContain(part)
  }
})

test('the terminal shows children live, names the one that asks, steers the waiting parent, and Esc stops them', async context => {
  const script = cast({
    parent: [{ calls: [spawn('scout')] }, says('Waiting.'), says('STEERED')],
    scout: [calls('write', { path: 'new.txt', content: 'x' }), calls('glob', { pattern: '*.md' }), STALL],
  })
  const here = await desk(context, script)
  const terminal = here.open(['--trust', '--permission', 'ask'])
  await terminal.ready()
  await terminal.enter('Go.')
  await terminal.shows('Allow write for sub-agent scout?')
  await terminal.shows('enter confirm')
  terminal.type('y')
  await terminal.shows(/scout · glob \*\.md/)
  await terminal.enter('One more thing.')
  await terminal.shows('STEERED')
  terminal.type('\x1b')
  await terminal.idle()
  await terminal.enter('/agents')
  await terminal.shows('scout (stopped)')
})
