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
      build.onResolve({ filter: packages, namespace: 'file' }, async ({ path, kind, resolveDir }) => {
        if (kind !== 'import-statement') return undefined
        return { namespace, path: (await build.resolve(path, { kind, resolveDir, namespace })).path }
      })
      build.onLoad({ filter: /./, namespace }, ({ path }) => ({
        contents: `export default (...args) => require(${JSON.stringify(path)}).default(...args)`,
        resolveDir: '/',
      }))
    },
  }
}
