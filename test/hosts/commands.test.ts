import { expect, test } from 'vitest'
import { commandMeant, isSentence } from '../../cli/mistyped.ts'
import { endHostsAfterTest, PATIENCE } from '../support/hosts.ts'
import { project, says, startModel } from '../support/project.ts'

test('send starts a session that is not running, and leaves its work going', async () => {
  const place = project()
  endHostsAfterTest(place)
  const { sessionId } = (await place.turn(says('First.'))).result
  const model = await startModel(says('Second \x1b[31manswer.'))
  const env = { DEEPSEEK_BASE_URL: model.url }
  expect((await place.run(['session', 'send', sessionId, 'More.'], { env })).code).toBe(0)
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(1)
  expect((await place.run(['session', 'watch', sessionId])).stdout).toMatch(/> More\.\nSecond answer\.\n$/)
  expect((await place.run(['session', 'stop', sessionId])).stdout).toBe('No turn was running.\n')
  expect(await place.run(['session', 'send', sessionId])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no message'),
  })
})

test('a mistyped command gets a suggestion, and ordinary words do not', async () => {
  const names = ['session', 'exec', 'trust', 'run']
  const meant = words => words.map(word => commandMeant(word, names))
  expect(meant(['sesion', 'sessions', 'exce', 'exac'])).toEqual(['session', 'session', 'exec', 'exec'])
  expect(meant(['test', 'fun', 'session', 'sesion list', '']).filter(Boolean)).toEqual([])
  const { code, stderr } = await project().run(['sesion', 'list'])
  expect([code, stderr]).toEqual([1, expect.stringContaining('Did you mean session?')])
  const rests = [['show', '3f2a'], ['--json', 'x'], ['fix it', '--json'], []]
  expect(rests.filter(rest => isSentence(rest, ['show']))).toEqual([])
  expect((await project().run(['provide', 'a', 'summary'])).stderr).toContain('needs a terminal')
})

test('a command without a front end says so', async () => {
  const p = project({ 'off.yml': '[{ id: exec, disabled: true }]' })
  for (const args of [['run'], ['exec', '--patch', 'off.yml', 'Hi']]) {
    expect(await p.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining('No front end') })
  }
})
