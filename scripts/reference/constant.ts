import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { compileFunction } from 'node:vm'
import { buildSync } from 'esbuild'

/** The value of a top-level constant, whether or not its module exports it. */
export function constantIn(file: string, name: string): unknown {
  const contents = `${readFileSync(file, 'utf8')}\nexport default ${name}`
  const { outputFiles } = buildSync({
    stdin: { contents, loader: 'ts', resolveDir: dirname(file) },
    bundle: true,
    packages: 'external',
    platform: 'node',
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(file)) },
    write: false,
  })
  const module: { exports: { default?: unknown } } = { exports: {} }
  compileFunction(outputFiles[0]?.text ?? '', ['module', 'require'])(module, createRequire(file))
  return module.exports.default
}
