import { expect, onTestFinished, test } from 'vitest'
import { endHostsAfterTest, listeningHosts, PATIENCE } from '../support/hosts.ts'
import { requireProgram } from '../support/programs.ts'
import { BIN, project, says, startModel } from '../support/project.ts'
import { openTerminal } from '../support/terminal.ts'

test('closing the terminal leaves the turn running, and its Host exits when that is done', async context => {
  requireProgram(context, 'python3')
  const place = project()
  endHostsAfterTest(place)
  let release = () => {}
  const released = new Promise<void>(resolve => {
    release = resolve
  })
  const model = await startModel(() => released.then(() => says('Finished alone.')))
  const flags = ['--trust', '--permission', 'ask', '--set', 'shell.timeoutSeconds=77']
  const env = { ...place.env, DEEPSEEK_BASE_URL: model.url }
  const terminal = openTerminal([process.execPath, BIN, ...flags, 'Take', 'your time.'], { cwd: place.cwd, env })
  onTestFinished(terminal.hangUp)
  await expect.poll(() => model.requests, PATIENCE).toHaveLength(1)
  expect(JSON.stringify(model.requests[0].tools)).toContain('77')
  terminal.hangUp()
  await terminal.exited

  const [{ id }] = place.query('SELECT id FROM sessions')
  expect((await place.run(['session', 'list'])).stdout).toContain('working')
  release()
  await expect.poll(() => listeningHosts(place), PATIENCE).toEqual([])
  expect((await place.run(['session', 'watch', id])).stdout).toContain('> Take your time.\nFinished alone.\n')
})
