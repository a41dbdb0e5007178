import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Plugin } from 'esbuild'
import { packageRoot } from '../lib/package-root.ts'

const LEAN_FETCH = join(packageRoot, 'plugins/models/openai/lean-fetch.ts')

/** Where the client imports, builds and re-exports each of OpenAI's APIs. */
const API_WRAPPERS = [
  /^import .* from "\.\/resources\/.*";$/gm,
  /^ +this\.\w+ = new API\.\w+\(this\);$/gm,
  /^OpenAI\.\w+ = (?!Errors\.|Uploads\.|_a;|\d)\w+;$/gm,
]

/**
 * dscode uses the OpenAI SDK's client through `post` alone. This leaves out its wrappers for some hundred other
 * endpoints, which are most of its code, and has it build headers without loading Node's `fetch`.
 */
export const leanOpenAi: Plugin = {
  name: 'lean-openai',
  setup(build) {
    const filter = /[\\/]openai[\\/](client|internal[\\/]headers|internal[\\/]utils[\\/]log)\.mjs$/
    build.onLoad({ filter }, async ({ path }) => {
      let contents = await readFile(path, 'utf8')
      if (path.endsWith('client.mjs')) contents = without(API_WRAPPERS, contents)
      // Its checks for a streamed request body would load Node's web streams.
      contents = contents.replaceAll('globalThis.ReadableStream', 'undefined')
      return { contents: `import { Headers } from ${JSON.stringify(LEAN_FETCH)};${contents}` }
    })
  },
}

export const leanYargs: Plugin = {
  name: 'lean-yargs',
  setup(build) {
    // Each call of yargs' API would parse its own signature, only to warn of what the compiler has already checked.
    build.onLoad({ filter: /[\\/]yargs[\\/]build[\\/]lib[\\/]argsert\.js$/ }, () => ({
      contents: 'export function argsert() {}',
    }))
    // A new parser would search the user's folders for a version to show, before it is told dscode's.
    build.onLoad({ filter: /[\\/]yargs-factory\.js$/ }, async ({ path }) => ({
      contents: without([/^ +yargs\.version\(\);$/m], await readFile(path, 'utf8')),
    }))
  },
}

/** Fails the build when a new version of the package has changed those lines. */
function without(lines: RegExp[], source: string): string {
  return lines.reduce((rest, pattern) => {
    if (!rest.match(pattern)) throw new Error(`The package no longer has lines like ${pattern}.`)
    return rest.replace(pattern, '')
  }, source)
}
