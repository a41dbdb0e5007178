// Checks the rules in the "Layers" section of docs/architecture.md, and redraws the map there.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { withMap } from './structure/map.ts'
import { faultsIn } from './structure/rules.ts'
import { readSources } from './structure/sources.ts'

const root = join(import.meta.dirname, '..')
const page = join(root, 'docs/architecture.md')
const sources = readSources(root)
writeFileSync(page, withMap(readFileSync(page, 'utf8'), sources))
for (const fault of faultsIn(sources)) {
  console.error(fault)
  process.exitCode = 1
}
