import { relative } from 'node:path'
import type { Plugin } from 'esbuild'

/**
 * Puts off evaluating packages whose default export is a function until that function is called. yargs imports text
 * layout that only `--help` needs, and whose Unicode tables take 30 ms to set up.
 */
export function lazyImports(packages: RegExp): Plugin {
  const namespace = 'lazy'
  return {
    name: 'lazy-imports',
    setup(build) {
      const root = build.initialOptions.absWorkingDir ?? process.cwd()
      build.onResolve({ filter: packages, namespace: 'file' }, async ({ path, kind, resolveDir }) => {
        if (kind !== 'import-statement') return undefined
        const file = (await build.resolve(path, { kind, resolveDir, namespace })).path
        // The path ends up in the bundle, which must not depend on where it was built.
        return { namespace, path: `./${relative(root, file)}` }
      })
      build.onLoad({ filter: /./, namespace }, ({ path }) => ({
        contents: `export default (...args) => require(${JSON.stringify(path)}).default(...args)`,
        resolveDir: root,
      }))
    },
  }
}
