import { isDeepStrictEqual } from 'node:util'
import { expect, test } from 'vitest'
import { CHANGERS, checkpoint, faultAt, filesOf, journals, nextStart } from './support.ts'

const withoutFolders = tree => Object.entries(tree).filter(([, entry]) => entry !== 'folder')
const cases = Object.keys(CHANGERS).flatMap(name => (['fail', 'kill'] as const).map(kind => ({ name, kind })))

test.for(cases)('$name is all or nothing, if it is made to $kind at any call', async ({ name, kind }) => {
  const { p, run, sessionId } = await CHANGERS[name]()
  const [reset, before] = [checkpoint(p), filesOf(p)]
  expect((await run()).code).toBe(0)
  const after = filesOf(p)
  const outcomes: string[] = []
  for (let call = 1; ; call++) {
    reset()
    const { env, hasStruck } = faultAt(p, kind, call)
    const { stdout, stderr } = await run({ env })
    if (!hasStruck()) break
    const saidUnchanged = (stdout + stderr).includes('No file was changed')
    if (saidUnchanged) expect(filesOf(p), `call ${call}`).toEqual(before)
    await nextStart(p)
    const isChanged = !isDeepStrictEqual(filesOf(p), before)
    // The change stands even if a folder that it emptied cannot be removed.
    if (isChanged) expect(withoutFolders(filesOf(p)), `call ${call}`).toEqual(withoutFolders(after))
    if (kind === 'fail') expect(saidUnchanged, `call ${call}`).toBe(!isChanged)
    if (sessionId) expect(p.events(sessionId).some(({ type }) => type === 'rewind')).toBe(isChanged)
    if (p.exists('../dscode-home/unfinished')) expect(journals(p)).toEqual([])
    outcomes.push(isChanged ? 'A' : 'n')
  }
  expect(outcomes.join('')).toMatch(/^n{10,}A+$/)
})

test('taking a change back can itself be killed at any call', async () => {
  const { p, run } = await CHANGERS.rewind()
  const [reset, before] = [checkpoint(p), filesOf(p)]
  let call = 1
  for (; ; call++) {
    reset()
    await run({ env: faultAt(p, 'kill', 19).env })
    expect(filesOf(p)['gone/b.txt']).toBeDefined()
    const { env, hasStruck } = faultAt(p, 'kill', call)
    await nextStart(p, { env })
    if (!hasStruck()) break
    await nextStart(p)
    expect(filesOf(p), `call ${call}`).toEqual(before)
  }
  expect(call).toBeGreaterThan(10)
})
