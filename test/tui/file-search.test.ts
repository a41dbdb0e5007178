import { expect, test } from 'vitest'
import { searchFiles } from '../../client/file-search.ts'
import { project } from '../support/project.ts'

test('a search of many files lets other work run, and still puts the best match first', async () => {
  const best = 'a/folder/with/a/long/name/report.md'
  const others = Array.from({ length: 2500 }, (_, n) => [`rxexpxoxrxt${n}.md`, ''])
  const { cwd } = project({ ...Object.fromEntries(others), [best]: '' })
  await searchFiles(cwd, '')
  const order: string[] = []
  setImmediate(() => order.push('a key'))
  const found = await searchFiles(cwd, 'report.md')
  expect([order, found[0], found.length]).toEqual([['a key'], best, 50])
})
