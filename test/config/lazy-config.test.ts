import { expect, test } from 'vitest'
import { check } from '../../lib/schema.ts'
import code from '../../plugins/code/index.ts'
import hooks from '../../plugins/hooks/index.ts'
import instructions from '../../plugins/instructions/index.ts'
import memory from '../../plugins/memory/index.ts'
import { project } from '../support/project.ts'

test.each(Object.entries({ code, hooks, instructions, memory }))(
  'an empty config of %s gets what its schema would give',
  async (_name, { config }) => {
    expect(await check(config, {})).toEqual({ value: config.schema.parse({}) })
  },
)

test('a key that is set is still checked, and the error lists the keys', async () => {
  const here = project()
  const run = await here.run(['exec', '--trust', ...here.patch([{ id: 'memory', config: { expiry: 1 } }]), 'Go.'])
  expect(run.stderr).toMatch(/expiry: unknown key.*this row takes expiryDays, maxIndexCharacters/s)
})
