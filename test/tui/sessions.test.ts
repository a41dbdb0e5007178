import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { calls, says } from '../support/project.ts'
import { desk, KEYS, READY } from './support.ts'

test('a first start asks for a connection, trust and a preset, and later only about changed project code', async context => {
  const { open, model, read, write, home } = await desk(context, ({ headers }) =>
    headers.authorization === 'Bearer sk-right-0123456789' ? says('Welcome.') : { error: { status: 401 } },
  )
  const env = { DEEPSEEK_API_KEY: undefined }
  const tui = open(['Hello'], { env })
  for (const key of ['sk-wrong-0123456789', 'sk-right-0123456789']) {
    await tui.shows(/Which provider[\s\S]*enter confirm/)
    tui.type('\r')
    await tui.shows('API key for deepseek')
    tui.type(`\x1b[200~${key}\n\x1b[201~`)
    await tui.shows('•••')
    tui.type('\r')
    await tui.shows(key.includes('wrong') ? 'The connection did not work' : /Trust this folder[\s\S]*enter confirm/)
    tui.type('\r')
  }
  await tui.shows('without asking?')
  tui.type('2')
  await tui.shows(/Welcome.[\s\S]*deepseek-flash · high · ask/)
  expect(JSON.stringify(model.requests.at(-1))).toContain('Hello')
  expect(tui.state.bytes).not.toContain('sk-right')
  expect(read(join(home, 'config.yml'))).toContain('preset: ask')

  write('.dscode/config.yml', '- id: models\n  config: { effort: low }\n')
  const later = open([], { env })
  await later.shows(/Use the changed project files[\s\S]*\+ +config: \{ effort: low \}[\s\S]*enter confirm/)
  later.type('y')
  await later.shows('deepseek-flash · low · ask')
  later.type(KEYS.up)
  await later.shows('─\n› Hello')
})

test('a first start takes any server, without a key', async context => {
  const { open, model } = await desk(context, says('Welcome.'))
  const tui = open(['--trust', 'Hello'], { env: { DEEPSEEK_API_KEY: undefined, DEEPSEEK_BASE_URL: undefined } })
  await tui.shows(/Which provider[\s\S]*enter confirm/)
  tui.type(`${KEYS.up}\r`)
  const answers = { 'Base URL': model.url, 'API key for': '', '── Model': 'my-model' }
  for (const [question, answer] of Object.entries(answers)) {
    await tui.shows(question)
    tui.type(`${answer}\r`)
  }
  await tui.shows('Welcome.')
  expect(model.requests.at(-1)?.model).toBe('my-model')
})

test('/new keeps what was changed, /resume finds any session, and other commands come from the Host', async context => {
  const { open, run, write, exists } = await desk(context, [
    says('Apples noted.'),
    calls('write', { path: 'made.txt', content: 'x' }),
    says('Made.'),
  ])
  const elsewhere = dirname(write('../elsewhere/file', ''))
  const reads = Array.from({ length: 150 }, (_, index) => ({ name: 'read', arguments: { path: `missing-${index}` } }))
  await run(['exec', '--trust', 'Pears please'], { cwd: elsewhere, script: [{ calls: reads }, says('Conference.')] })

  const tui = open(['--trust', 'Apples please'], { columns: 120 })
  await tui.shows('Apples noted.')
  await tui.enter('/effort')
  await tui.shows(/high \(current\)[\s\S]*enter confirm/)
  tui.type(/(\d)\. low/.exec(tui.text())?.[1] ?? '')
  await tui.shows('deepseek-flash · low')
  await tui.enter('/permissions read-only')
  await tui.shows('low · read-only')
  await tui.enter('/new Second')
  await tui.shows('deepseek-flash · low · workspace-write · Second')
  expect(tui.text()).not.toContain('Apples')

  await tui.enter('/resume')
  await tui.shows(/Apples please +just now[\s\S]*Apples noted./)
  expect(tui.text()).not.toContain('Pears')
  tui.type(KEYS.escape)
  await tui.hides(READY)
  await tui.enter('/resume all')
  await tui.shows('Pears please')
  tui.type('confer')
  await tui.until(screen => screen.includes('Pears please') && !screen.includes('Apples'), 'a match by its answer')
  tui.type('\r')
  await tui.shows(`This session works in ${elsewhere}`)
  await tui.enter('Make it')
  await tui.shows('Made.')
  expect(exists(join(elsewhere, 'made.txt'))).toBe(true)

  const scrolling = setInterval(() => tui.type(KEYS.pageUp), 20)
  await tui
    .shows(/dscode · .*elsewhere\n[\s\S]*› Pears please\n\n✗ read .*missing-0/)
    .finally(() => clearInterval(scrolling))
})
