// Writes the reference pages from the code: `npm run reference`.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../lib/package-root.ts'
import { referencePages } from './pages.ts'

for (const [path, text] of Object.entries(await referencePages())) writeFileSync(join(packageRoot, path), text)
