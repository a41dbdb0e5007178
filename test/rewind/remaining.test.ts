import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { conversation } from './support.ts'

const lastSaid = run => JSON.stringify(run.model.requests[0].messages.findLast(({ role }) => role === 'user'))
const plan = (step: string) => calls('update_plan', { steps: [{ step, status: 'pending' }] })

test('after a rewind, /retry, the files that count as read and the search know only the turns that remain', async () => {
  const p = project({ 'README.md': 'Read me.\n' })
  const { say } = conversation(p)
  const found = async (word: string) => (await p.run(['session', 'list', '--search', word])).stdout.includes('one')
  await say('one')
  await say('two', [calls('read', { path: 'README.md' }), says('Aardvark.')])
  await say('rm README.md')
  expect(await found('aardvark')).toBe(true)
  await say('/rewind 2 --yes')
  expect([await found('aardvark'), await found('done')]).toEqual([false, true])
  const retried = await say('/retry', [calls('write', { path: 'README.md', content: '' }), says('Done.')])
  expect(lastSaid(retried)).toContain('one')
  expect(retried.toolResults[0].output).toContain('you have not read it')
  await say('/rewind 1 --yes')
  expect((await say('/retry')).stdout).toContain('no turn to retry')
})

test('the plan and the goal go back with the conversation, and return with an undo', async () => {
  const p = project()
  const facts = p.plugin(
    'facts',
    `export default { needs: ['agent', 'commands'], setup({ agent, commands }) {
      commands.add({ name: 'facts', description: 'Facts', run({ session }) {
        const { plan, goal } = agent.facts(session)
        return { text: \`plan \${plan?.[0].step}, goal \${goal?.status}\` }
      } })
    } }`,
  )
  const { say } = conversation(p, facts)
  await say('One', [plan('first'), says('Done.')])
  await say('/goal Finish', [
    plan('second'),
    calls('update_goal', { status: 'complete', reason: 'Done.' }),
    says('Done.'),
  ])
  await say('/rewind 2 --yes')
  expect((await say('/facts')).stdout).toContain('plan first, goal paused')
  await say('/rewind undo --yes')
  expect((await say('/facts')).stdout).toContain('plan second, goal complete')
  await say('/rewind 1 --yes')
  expect((await say('/facts')).stdout).toContain('plan undefined, goal undefined')
})
