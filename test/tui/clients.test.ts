import { expect, test } from 'vitest'
import { calls, says } from '../support/project.ts'
import { chunk, desk, gate, KEYS, READY } from './support.ts'

test('an approval is whole, ignores typing, outlives its terminal, and closes when another client answers', async context => {
  const command = `${Array.from({ length: 40 }, (_, index) => `echo step-${index}`).join('\n')}\necho ${'x'.repeat(90)}END > ran`
  const typing = gate()
  const { open, exists, hostPids } = await desk(context, [
    async () => typing.opened.then(() => calls('bash', { command, escalate: true, reason: 'To test it' })),
    calls('write', { path: 'b.txt', content: 'fresh\n' }),
    calls('write', { path: 'b.txt', content: 'again\n' }),
    says('All done.'),
  ])
  const first = open(['--trust', '--permission', 'ask', 'Begin'])
  await first.shows('Working')
  first.type('wh')
  await first.shows('─\n› wh')
  typing.open()
  await first.shows('Allow bash?')
  first.type('y1')
  await first.shows(/tab to answer[\s\S]*› why1/)
  expect(first.text()).toMatch(/Its reason: To test it[\s\S]*\$ echo step-0[\s\S]*lines 1-\d+ of/)
  while (!first.text().includes('END > ran')) {
    const before = /lines \d+/.exec(first.text())?.[0]
    first.type(KEYS.pageDown)
    await first.until(screen => /lines \d+/.exec(screen)?.[0] !== before)
  }
  first.hangUp()
  await first.exited
  expect(exists('ran')).toBe(false)

  const [second, third] = [open(['--continue']), open(['--continue'])]
  await Promise.all([second.shows(READY), third.shows(READY)])
  second.type('y')
  await third.shows(/Allow write\?[\s\S]*b.txt \(new\)\n +1 \+ fresh[\s\S]*A grant covers: .*[\s\S]*enter confirm/)
  expect(exists('ran')).toBe(true)
  third.type('2')
  await Promise.all([second.shows('All done.'), third.shows('All done.')])
  expect(second.text()).not.toContain('Allow')

  for (const client of [second, third]) client.type('\x04')
  await expect.poll(hostPids).toEqual([])
})

test('work goes on after /exit, a later client joins it half-way, and a dead Host is replaced', async context => {
  const rest = gate()
  const { open, hostPids } = await desk(context, [
    async ({ response }) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.write(chunk({ reasoning_content: 'Pondering.' }) + chunk({ content: 'The **first half' }))
      await rest.opened
      response.end(`${chunk({ content: '** and the second.' })}${chunk({}, 'stop')}data: [DONE]\n\n`)
      return undefined
    },
    says('Back again.'),
  ])
  const first = open(['--trust', 'Begin'])
  await first.shows('The first half')
  await first.enter('/exit')
  expect(await first.exited).toBe(0)
  const id = /The work goes on.\nTo resume: dscode --resume (\S{36})\n/.exec(first.text())?.[1] ?? ''

  const second = open(['--resume', id])
  await second.shows(/› Begin\n\n∴ Thought · Pondering.\n\nThe first half\n[\s\S]*Working/)
  rest.open()
  await second.shows('The first half and the second.')
  await second.idle()

  for (const pid of hostPids()) process.kill(pid, 'SIGKILL')
  await second.shows('The process that ran this session has ended')
  await second.enter('Hello?')
  await second.shows('Back again.')
  expect(second.text().match(/and the second/g)).toHaveLength(1)
})
