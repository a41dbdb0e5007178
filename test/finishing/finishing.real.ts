import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const write = (path: string) => calls('write', { path, content: '1\n' })
const warningsIn = run => JSON.stringify(run.model.requests.at(-1).messages).match(/near a limit, with .*? left/g)

test('the model is warned once before --timeout stops it', async () => {
  const slowly = async ({ index }) => sleep(500, calls('glob', { pattern: `*.${index}` }))
  const run = await project().turn(slowly, ['--timeout', '10'])
  expect(run.code).toBe(124)
  expect(warningsIn(run)).toEqual([expect.stringMatching(/about \d seconds? left/)])
})

test('a warning about a budget is not repeated after a resume, until the budget is raised', async () => {
  const here = project()
  const using = (tokens: number) => ({ ...says('Done.'), usage: { prompt_tokens: tokens, completion_tokens: 1 } })
  const { result } = await here.turn([using(8500)], ['--token-budget', '10000'])
  const resume = (args = []) => here.turn([using(10)], ['--resume', result.sessionId, ...args])
  expect(warningsIn(await resume())).toEqual(['near a limit, with about 1,499 tokens left'])
  expect(warningsIn(await resume())).toHaveLength(1)
  expect(warningsIn(await resume(['--token-budget', '10500']))).toHaveLength(2)
})

test.each([
  ['without --verify', [], [write('a.py')]],
  ['after a command, even one that failed', ['--verify'], [write('a.py'), calls('bash', { command: 'false' })]],
  ['for prose and scratch files', ['--verify'], [write('README.md'), write('/tmp/a.py')]],
  ['for a change that was refused', ['--verify', '--deny', 'write'], [write('a.py')]],
])('nothing is asked %s', async (_name, args, script) => {
  const run = await project().turn([...script, says('Done.')], args)
  expect([run.code, run.model.requests.length]).toEqual([0, script.length + 1])
})
