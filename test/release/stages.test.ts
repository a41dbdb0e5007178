import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { STAGE } from '../../lib/stages.ts'
import tsconfig from '../../tsconfig.json' with { type: 'json' }
import { ROOT } from '../support/project.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')

test("the docs' table of stages is STAGE", () => {
  const section = read('docs/plugins.md').split('\n## Hook stages\n')[1].split('\n## ')[0]
  const rows = [...section.matchAll(/^\| `(\w+)` \| (\S+) \|/gm)]
  expect(rows.map(([, name, stage]) => [name, Number(stage)])).toEqual(Object.entries(STAGE))
})

test('no source gives a stage as a bare number', () => {
  const bare = /\b(?:stage|\w+Stage|\w*STAGE)s?\s*(?::|=|of)\s*(?:\[[^\]\n]*?)?(?<![\w.])-?\d.*/g
  for (const line of ['{ stage: -1 }', 'const LATE_STAGE = 9', 'const stage of [STAGE.compact, 100]']) {
    expect(line).toMatch(bare)
  }
  const found = tsconfig.include
    .filter(folder => readdirSync(ROOT).includes(folder))
    .flatMap(folder => readdirSync(join(ROOT, folder), { recursive: true }).map(name => join(folder, name)))
    .filter(file => /\.(tsx?|m?js)$/.test(file))
    .flatMap(file => (read(file).match(bare) ?? []).map(line => `${file}: ${line}`))
  expect(found).toEqual([])
})
