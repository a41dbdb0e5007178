// Regenerates what is checked in from the code: `tsx scripts/release/write.ts [schemas] [types] [surface] [database]`.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../lib/package-root.ts'
import manifest from '../../package.json' with { type: 'json' }
import { writeDatabase } from './database.ts'
import { builtTypes, releasedTypes } from './declarations.ts'
import { publishedSchemas } from './schemas.ts'
import { publicSurface } from './surface.ts'
import { writeTypes } from './types-snapshot.ts'

const wanted = process.argv.slice(2)
const schemas = join(packageRoot, 'schemas')
// Each version has its own folder, so that a later one never overwrites what an earlier one promised.
const release = join(packageRoot, 'test/release', manifest.version)
// The tests take any such folder for a release, so writing only the schemas must not leave an empty one.
const folders = wanted.every(part => part === 'schemas') ? [schemas] : [schemas, release]
for (const folder of folders) mkdirSync(folder, { recursive: true })

if (wanted.includes('schemas')) {
  for (const [name, schema] of Object.entries(await publishedSchemas())) {
    writeFileSync(join(schemas, name), JSON.stringify(schema))
  }
}
if (wanted.includes('types')) writeTypes(builtTypes(), release)
if (wanted.includes('surface')) {
  writeFileSync(join(release, 'surface.txt'), `${(await publicSurface(releasedTypes(release))).join('\n')}\n`)
}
if (wanted.includes('database')) await writeDatabase(release)
execFileSync('npx', ['biome', 'format', '--write', ...folders], { cwd: packageRoot, stdio: 'inherit' })
