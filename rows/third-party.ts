import { existsSync, readFileSync, statSync } from 'node:fs'
import { register } from 'node:module'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { resolve as resolvePackage } from 'import-meta-resolve'
import { codeOf } from '../lib/errors.ts'
import { parseShallowJson } from '../lib/nesting.ts'
import { packageRoot } from '../lib/package-root.ts'
import { readText } from '../lib/text-file.ts'

export type Importer = (specifier: string) => Promise<unknown>

const TYPESCRIPT = /\.m?tsx?$/
/** An import of something that dscode lends, or of another file, which may import it in turn. */
const MAY_BORROW = /(from|import)\s*\(?\s*['"](dscode\/|zod\b|\.\.?\/)/

let tsxRegistered = false
let resolverRegistered = false

export async function importPlugin(options: {
  name: string
  folder: string
  importModule: Importer
  onFile?(file: string): void
}): Promise<unknown> {
  const { name, folder, importModule } = options
  const file = locate(name, folder)
  options.onFile?.(file)
  const isTypeScript = TYPESCRIPT.test(file)
  // Module hooks cost 45 ms, so a plugin that imports nothing goes without.
  if (!resolverRegistered && (isTypeScript || MAY_BORROW.test(readFileSync(file, 'utf8')))) {
    register(pathToFileURL(join(packageRoot, 'dist', 'entries', 'resolver.cjs')))
    resolverRegistered = true
  }
  // After the resolver, so that tsx asks it and takes its word on a file's format.
  if (isTypeScript && !tsxRegistered) {
    const tsx = (await importModule('tsx/esm/api')) as typeof import('tsx/esm/api')
    tsx.register({ tsconfig: false })
    tsxRegistered = true
  }
  return importModule(pathToFileURL(file).href)
}

export function locate(name: string, folder: string): string {
  const path = resolve(folder, name.replace(/^~(?=\/)/, homedir()))
  const isPath = /^(\.{1,2}\/|\/|~\/)/.test(name) || (/\.(m?[jt]s|cjs)$/.test(name) && existsSync(path))
  if (!isPath) return locatePackage(name, folder)
  if (!existsSync(path)) throw new Error(`${path} does not exist`)
  return statSync(path).isDirectory() ? entryOfFolder(path) : path
}

/** From beside the overlay, or else from beside dscode, where `npm install --global` puts packages. */
function locatePackage(name: string, folder: string): string {
  for (const base of [folder, packageRoot]) {
    try {
      const file = fileURLToPath(resolvePackage(name, pathToFileURL(join(base, 'package.json')).href))
      if (existsSync(file)) return file
    } catch (error) {
      if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error
    }
  }
  throw new Error(`no such package is installed; run "npm install ${name}" in ${folder}, or start a path with "./"`)
}

function entryOfFolder(folder: string): string {
  const manifestFile = join(folder, 'package.json')
  const text = existsSync(manifestFile) ? readText(manifestFile) : '{}'
  const manifest = parseShallowJson(text, manifestFile) as { name?: string; main?: string; exports?: unknown }
  // A package with `exports` can import itself by name.
  if (manifest.name && manifest.exports) return locatePackage(manifest.name, folder)
  const candidates = [manifest.main ?? [], 'index.mjs', 'index.js', 'index.ts'].flat()
  const entry = candidates.map(name => join(folder, name)).find(file => existsSync(file))
  if (!entry) throw new Error(`${folder} has none of ${candidates.join(', ')}`)
  return entry
}
