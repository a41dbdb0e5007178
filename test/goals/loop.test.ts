import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const LOOP = ['loop', '--json', '--trust', '--approve-all']
const complete = () => calls('update_goal', { status: 'complete', reason: 'All done.' })
const write = (path, content = 'x') => calls('write', { path, content })

test('a failing test command goes back to the model, and each run is evidence', async () => {
  const p = project()
  const script = [says('Thinking.'), complete(), write('done.txt'), complete(), says('Finished.')]
  const run = await p.run([...LOOP, 'Make done.txt', '--test-cmd', 'ls done.txt'], { script })
  expect(run.code, run.stderr).toBe(0)
  expect(run.result).toMatchObject({ text: 'Finished.', goal: { status: 'complete', turns: 2, reason: 'All done.' } })
  expect(run.toolResults[0].output).toMatch(/No such file.*exit code 2, so the goal stays open/s)
  const events = p.events(run.result.sessionId)
  expect(events.filter(({ type }) => type === 'goal.evidence').map(({ data }) => data.passed)).toEqual([false, true])
  expect(events.filter(({ type }) => type === 'epoch')).toHaveLength(1)

  const again = await p.run([...LOOP, '--resume', run.result.sessionId])
  expect([again.code, again.model.requests.length]).toEqual([0, 0])
})
