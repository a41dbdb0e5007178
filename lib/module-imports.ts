import { existsSync, realpathSync } from 'node:fs'
import { createRequire, isBuiltin } from 'node:module'
import { dirname, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { resolve as resolveImport } from 'import-meta-resolve'
import type { HashedFile, HashedFiles } from './hashed-files.ts'

const SOURCE = /\.[cm]?[jt]sx?$/
const IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?['"`]([^'"`\n]{1,500})['"`]/g
/** What tsx tries for a path that leaves out its ending. */
const ENDINGS = ['', '.ts', '.tsx', '.mts', '.js', '.jsx', '.mjs', '.json', '/index.ts', '/index.js']

/** Adds all that some modules import, at any depth, without running them. */
export function addImports(files: HashedFiles, modules: HashedFile[]): void {
  const reached = new Set(modules)
  for (const { path, bytes } of reached) {
    const importer = realpathSync(resolve(files.root, path))
    if (!SOURCE.test(importer)) continue
    for (const [, specifier = ''] of bytes.toString().matchAll(IMPORT)) {
      for (const target of targetsOf(specifier, importer)) {
        const file = files.addFile(target)
        if (file) reached.add(file)
      }
    }
  }
}

/** Every file that an import may mean, whichever of Node's two loaders or tsx is the one to follow it. */
export function targetsOf(specifier: string, importer: string): string[] {
  if (isBuiltin(specifier)) return []
  const path = resolve(dirname(importer), specifier)
  const guesses = /^\.{0,2}\//.test(specifier) ? [...ENDINGS.map(end => path + end), path.replace(/js$/, 'ts')] : []
  const loaders = [
    () => fileURLToPath(resolveImport(specifier, pathToFileURL(importer).href)),
    () => createRequire(importer).resolve(specifier),
  ]
  return [...guesses, ...loaders.flatMap(unlessUnresolved)].filter(file => existsSync(file))
}

function unlessUnresolved(locate: () => string): string[] {
  try {
    return [locate()]
  } catch {
    // The project does not supply it. If it ever does, that file will be new, and so a change.
    return []
  }
}
