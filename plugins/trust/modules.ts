import { dirname, join, resolve } from 'node:path'
import { addImports, targetsOf } from '../../lib/module-imports.ts'
import { expandHome } from '../../lib/paths.ts'
import { OVERLAY, type SuppliedFiles } from './supplied.ts'

/** Adds the modules that the project's overlay names: a folder whole, and a file with all that it imports. */
export function addModules(files: SuppliedFiles, names: string[]): void {
  const overlay = join(files.root, OVERLAY)
  const before = new Set(files.all)
  for (const name of names) {
    const path = resolve(dirname(overlay), expandHome(name))
    files.addFolder(path)
    for (const file of [path, ...targetsOf(name, overlay)]) files.addFile(file)
  }
  const modules = files.all.filter(file => !before.has(file))
  addImports(files, modules)
}
