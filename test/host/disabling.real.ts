import { join } from 'node:path'
import { expect, test } from 'vitest'
import { layersOf } from '../../scripts/structure/layers.ts'
import { readSources } from '../../scripts/structure/sources.ts'
import { calls, project, ROOT, says } from '../support/project.ts'
import { startService } from '../support/service.ts'
import { desk } from '../tui/support.ts'

const disabling = (ids: string[]) => JSON.stringify(ids.map(id => ({ id, disabled: true })))

test('a turn runs with each ability disabled in turn, and no tool depends on two of them', async () => {
  const p = project()
  async function toolsWithout(ids: string[]) {
    const run = await p.turn([says('Fine.')], p.patch(ids.map(id => ({ id, disabled: true }))))
    expect([run.code, run.notices, run.result.text], `${ids}: ${run.stderr}`).toEqual([0, [], 'Fine.'])
    return (run.model.requests[0].tools ?? []).map(tool => tool.function.name)
  }
  const all = await toolsWithout([])
  const lost = []
  for (const id of layersOf(readSources(ROOT)).get('Abilities')) {
    const left = await toolsWithout([id])
    lost.push(...all.filter(name => !left.includes(name)))
  }
  expect(lost.sort()).toEqual(all.sort())
})

test.each(['history', 'config', 'history and config'])('exec runs a sub-agent without %s', async ids => {
  const p = project()
  p.write(join(p.home, 'config.yml'), disabling(ids.split(' and ')))
  const run = await p.turn(({ request }) => {
    const text = JSON.stringify(request.messages)
    if (text.includes('You are the sub-agent')) return says('It is 42.')
    if (text.includes('It is 42.')) return says('Told 42.')
    return text.includes('Count.') ? says('Waiting.') : calls('spawn_agent', { name: 'counter', task: 'Count.' })
  })
  expect([run.code, run.result.text], run.stderr).toEqual([0, 'Told 42.'])
  expect(run.notices).toEqual(['Sub-agent counter has finished.'])
})

test('the TUI and its detached Host work without history and config', async context => {
  const { open, write, home, hostPids } = await desk(context, says('Welcome.'))
  write(join(home, 'config.yml'), disabling(['history', 'config']))
  const tui = open(['--trust', 'Hello'])
  await tui.shows('Welcome.')
  await tui.idle()
  expect(hostPids()).toHaveLength(1)
  await tui.enter('/effort low')
  await tui.shows('deepseek-flash · low')
  tui.type('/resume all')
  await tui.shows('› /resume all')
  tui.type('\r')
  await tui.shows('The "history" row is off')
})

test('the service starts without history and config, and says why it has no web page', async () => {
  const p = project()
  p.write(join(p.home, 'config.yml'), disabling(['history', 'config']))
  await startService(p)
  expect((await p.run(['web', '--no-open', '--port', '0'])).stderr).toContain('The "history" row is off')
})
