import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { hitVerifier } from '../../plugins/files/verify-hit.ts'
import { project } from '../support/project.ts'

test('a hit under a folder that changed during the search counts only if the real file holds it', () => {
  const { cwd } = project({ 'a/key': 'a decoy, café\n', '../private/key': 'secret\n' })
  symlinkSync('../private', join(cwd, 'link'))
  const holds = hitVerifier(join(cwd, 'a/key'), { cwd, since: 0 })
  expect(['1:a decoy, café', '1:a dec [... omitted end of long line]', '1:secret'].map(holds)).toEqual([
    true,
    true,
    false,
  ])
  expect(hitVerifier(join(cwd, 'link/key'), { cwd, since: Date.now() + 10_000 })('1:secret')).toBe(false)
})
