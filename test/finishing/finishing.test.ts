import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const look = (number: number) => calls('glob', { pattern: `*.${number}` })
const write = (path: string) => calls('write', { path, content: '1\n' })
const bash = (command: string) => calls('bash', { command })
/** For each request, dscode's message at its end, if it has such a one. */
const endings = (run, pattern: RegExp) =>
  run.model.requests.map(({ messages }) => pattern.exec(messages.at(-1).content)?.[1])
const warnings = run => endings(run, /near a limit, with (.*) left before/)

test('the model is warned once as the steps run out, and once as the cost does', async () => {
  const steps = await project().turn(({ index }) => look(index), ['--max-steps', '5'])
  expect(warnings(steps)).toEqual([undefined, undefined, undefined, '2 replies', undefined])
  expect(steps.code).toBe(3)

  const usage = { prompt_tokens: 10, completion_tokens: 10, cost: 0.3 }
  const cost = await project().turn(({ index }) => ({ ...look(index), usage }), ['--max-cost', '1'])
  expect(warnings(cost)).toEqual([undefined, undefined, 'about $0.4', undefined])
})

test('with --verify, a model that changed code and ran nothing afterwards is asked once', async () => {
  const script = [write('a.py'), bash('true'), write('b.py'), write('notes.md'), bash('echo 2 > c.py'), says('Done.')]
  const run = await project().turn([...script, write('d.py'), says('Checked.')], ['--verify'])
  expect(endings(run, /^You changed (.*) and have run/).filter(Boolean)).toEqual(['b.py, c.py'])
  expect([run.code, run.result.text]).toEqual([0, 'Checked.'])
})
