import { readFile } from 'node:fs/promises'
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

/**
 * As it loads, pi-tui builds two segmenters and a pattern of every emoji, which takes over 20 ms. The first paint needs
 * none of them, so each is built when its one method is first called.
 */
export const lazyUnicodeTables: Plugin = {
  name: 'lazy-unicode-tables',
  setup(build) {
    build.onLoad({ filter: /pi-tui[\\/]dist[\\/]utils\.js$/ }, async ({ path }) => {
      let contents = await readFile(path, 'utf8')
      const methods = { graphemeSegmenter: 'segment', wordSegmenter: 'segment', rgiEmojiRegex: 'test' }
      for (const [name, method] of Object.entries(methods)) {
        const declaration = new RegExp(`^const ${name} = (.*);$`, 'm')
        if (!declaration.test(contents)) throw new Error(`pi-tui no longer declares ${name}.`)
        contents = contents.replace(
          declaration,
          `const ${name} = { ${method}(text) { return (this.real ??= $1).${method}(text) } };`,
        )
      }
      return { contents }
    })
  },
}
