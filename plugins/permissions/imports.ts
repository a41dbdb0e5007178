import { resolve } from 'node:path'
import { HashedFiles } from '../../lib/hashed-files.ts'
import { addImports } from '../../lib/module-imports.ts'

/** The files that some modules import, at any depth. Packages are left out, or `npm install` could not update them. */
export function importsOf(modules: string[]): string[] {
  const files = new HashedFiles({
    root: '/',
    subject: 'the files that plugins import',
    wayOut: 'disable the plugin',
    skips: path => path.includes('/node_modules/'),
  })
  addImports(
    files,
    modules.flatMap(module => files.addFile(module) ?? []),
  )
  return files.all.map(({ path }) => resolve('/', path))
}
