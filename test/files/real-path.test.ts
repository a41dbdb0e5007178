import { mkdirSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { realEntry, realPath } from '../../lib/real-path.ts'
import { temporaryFolder } from '../support/project.ts'

test('a real path is where a write would land, whether or not anything is there', () => {
  const root = temporaryFolder()
  mkdirSync(`${root}/far/inner`, { recursive: true })
  symlinkSync('far/inner', `${root}/folder`)
  symlinkSync('folder/../absent', `${root}/dangling`)
  symlinkSync(`${root}/dangling`, `${root}/chain`)
  symlinkSync('loop', `${root}/loop`)
  symlinkSync('absent/../hidden-loop', `${root}/hidden-loop`)

  expect(realPath(`${root}/folder/new/file`)).toBe(`${root}/far/inner/new/file`)
  expect(realPath(`${root}/chain`)).toBe(`${root}/far/absent`)
  expect(realPath(`${root}/chain/below`)).toBe(`${root}/far/absent/below`)
  expect(realPath(`${root}/absent/../folder/file`)).toBe(`${root}/far/inner/file`)
  expect(realEntry(`${root}/folder/../../chain`)).toBe(`${root}/chain`)
  expect(() => realPath(`${root}/loop`)).toThrow(/symbolic links/)
  expect(() => realPath(`${root}/hidden-loop`)).toThrow(/symbolic links/)
})
