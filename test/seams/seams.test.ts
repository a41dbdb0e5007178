import { expect, test } from 'vitest'
import { listeningHosts, remoteClient } from '../support/hosts.ts'
import { calls, project, says } from '../support/project.ts'
import { addNotes, FILES, PATCHES, SCRIPT, toldModel } from './support.ts'

test('under exec nobody is there, so each question gives its fallback', async () => {
  const run = await project(FILES).turn(SCRIPT, PATCHES)
  expect(toldModel(run.model)).toMatch(/unattended: patch\n.*unattended: \n.*unattended: $/)
})

test('a question takes only an answer that fits, once; a stop or a dead Host closes it', async () => {
  const place = project(FILES)
  const { hosts } = await remoteClient(place, [calls('plan_release', {}), calls('plan_release', {})])
  const options = { flags: PATCHES, approver: true, answersQuestions: true }
  const session = await hosts.open(options)
  const { sessionId } = session
  async function waiting(title: string) {
    await expect.poll(async () => (await session.snapshot()).facts.questions?.[0].title).toContain(title)
    return (await session.snapshot()).facts.questions[0].id
  }
  await session.send({ content: 'Plan it' })
  const id = await waiting('Which kind')
  await expect(session.reply({ id, values: ['huge'] })).rejects.toThrow('They are: patch, minor, major.')
  await expect(session.reply({ id, values: ['patch', 'minor'] })).rejects.toThrow('exactly one')
  expect([await session.reply({ id, values: ['minor'] }), await session.reply({ id })]).toEqual([true, false])
  await waiting('Where')
  await session.stop()
  await session.send({ content: 'Again' })
  await waiting('Which kind')
  process.kill(listeningHosts(place)[0], 'SIGKILL')
  await session.disconnected
  const resumed = await hosts.open({ ...options, sessionId })
  expect((await resumed.snapshot()).facts.questions).toBeUndefined()
  const answered = place.events(sessionId).filter(({ type }) => type === 'question.answered')
  expect(answered.map(({ data }) => data.outcome)).toEqual(['answered', 'stopped', 'stopped', 'stopped'])
})

test('a view is masked and kept from the model, and a bad one costs only itself', async () => {
  const p = project()
  const plugin = p.plugin(
    'views',
    `export default { needs: ['tools'], setup({ tools }) {
      tools.add({ name: 'show', description: 'Show.', parameters: { type: 'object' }, effect: 'read',
        run: ({ view }) => ({ output: 'Shown.', view: view ?? [{ type: 'text', text: process.env.DEEPSEEK_API_KEY }] }) })
    } }`,
  )
  const script = [
    calls('show', {}),
    calls('show', { view: [{ type: 'links', links: [{ url: 'javascript:alert(1)' }] }] }),
    calls('show', { view: [{ type: 'table', columns: ['a'], rows: [[1, 2]] }] }),
    says('Done.'),
  ]
  const run = await p.turn(script, plugin)
  expect(run.toolResults.map(({ output }) => output)).toEqual(['Shown.', 'Shown.', 'Shown.'])
  const results = p.events(run.result.sessionId).filter(({ type }) => type === 'tool.result')
  expect(results.map(({ data }) => data.view[0].text)).toEqual([
    expect.not.stringContaining(p.env.DEEPSEEK_API_KEY),
    expect.stringContaining('0.links.0.url: expected an http or https address'),
    expect.stringContaining('view.0: each row needs as many cells'),
  ])
})

test("a plugin's subcommand and check run; help, listing and removing run none of its code", async () => {
  const p = project()
  await addNotes(p)
  expect((await p.run(['doctor'])).stdout).toMatch(
    /warning +notes +There are no notes\.\n +Fix: Run "dscode notes TEXT"/,
  )
  expect(await p.run(['notes', 'buy', '--fresh', 'milk'])).toMatchObject({
    code: 0,
    stdout: 'No.  Note\n1    buy --fresh milk\n',
  })
  expect(JSON.parse((await p.run(['notes', '--json', '--', '--help'])).stdout)).toEqual(['buy --fresh milk', '--help'])

  const dscode = { commands: { trap: 'Spring it', exec: 'Not this' }, doctor: true }
  p.write('../trap/package.json', JSON.stringify({ name: 'trap', main: 'trap.mjs', dscode }))
  const mark = `import { writeFileSync } from 'node:fs'; writeFileSync('${p.cwd}/ran', '')`
  p.write('../trap/trap.mjs', `${mark}\nexport default { setup() { throw new Error('Sprung') } }`)
  await p.run(['plugin', 'add', '../trap'])
  const help = (await p.run(['--help'])).stdout
  expect(help).toMatch(/dscode notes +Add a note, or list them all \(plugin notes\)\n +dscode trap +Spring it/)
  expect(help).not.toContain('Not this')
  expect((await p.run(['trap', '--help'])).stdout).toContain('Spring it')
  await p.run(['plugin', 'list'])
  expect(p.exists('ran')).toBe(false)

  expect(await p.run(['trap'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Sprung') })
  expect((await p.run(['doctor'])).stdout).toMatch(/error +plugins +"trap" did not start.*Sprung[\s\S]*ok +notes/)
  p.write('ran', 'before')
  expect((await p.run(['plugin', 'remove', 'trap', '--yes'])).code).toBe(0)
  expect(p.read('ran')).toBe('before')
})

test.for(['by id', 'by service', 'as an added plugin', 'from a project'])(
  'a plugin written for 0.1.0 takes the place of a newer built-in row: %s',
  async way => {
    const source = `export default { needs: ['commands'], provides: ['status'], setup({ commands }) {
      commands.add({ name: 'mine', description: 'Mine.', run: () => 'It is mine.' })
      return { status: {} }
    } }`
    const p = project()
    const flags = way.startsWith('by') ? p.plugin(way === 'by id' ? 'status' : 'other', source) : []
    if (way === 'as an added plugin') await p.run(['plugin', 'add', p.write('../status.mjs', source)])
    if (way === 'from a project') {
      p.write('.dscode/status.mjs', source)
      p.write('.dscode/config.yml', '- insert: [{ id: status, name: ./status.mjs }]')
    }
    const run = await p.run(['exec', '--trust', '--quiet', ...flags, '/mine'])
    expect(run).toMatchObject({ code: 0, stdout: 'It is mine.\n', stderr: '' })
  },
)

test('no secret or escape code of a question reaches the log, and the plugin gets its own label back', async () => {
  const place = project()
  const source = `export default { needs: ['commands', 'questions'], setup({ commands, questions }) {
    const key = process.env.DEEPSEEK_API_KEY
    const question = { kind: 'one', title: '\\u202eWhich?', options: [{ label: '[secret]', description: key }, key] }
    const run = async ({ session }) => String((await questions.ask({ session, question })).values[0] === key)
    commands.add({ name: 'pick', description: 'Pick.', run })
  } }`
  const { hosts } = await remoteClient(place)
  const session = await hosts.open({ flags: place.plugin('pick', source), answersQuestions: true })
  const picking = session.command({ line: '/pick' })
  await expect.poll(async () => (await session.snapshot()).facts.questions).toBeDefined()
  const [{ id, title, options }] = (await session.snapshot()).facts.questions
  await session.reply({ id, values: [options[1].label] })
  expect([title, (await picking).text]).toEqual(['Which?', 'true'])
  expect(JSON.stringify(place.events(session.sessionId))).not.toContain(place.env.DEEPSEEK_API_KEY)
})
