import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Plugin } from 'esbuild'
import { packageRoot } from '../lib/package-root.ts'

const LEAN_FETCH = join(packageRoot, 'plugins/models/chat/lean-fetch.ts')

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
      for (const pattern of path.endsWith('client.mjs') ? API_WRAPPERS : []) {
        if (!contents.match(pattern)) throw new Error(`The OpenAI client no longer has lines like ${pattern}.`)
        contents = contents.replace(pattern, '')
      }
      // Its checks for a streamed request body would load Node's web streams.
      contents = contents.replaceAll('globalThis.ReadableStream', 'undefined')
      return { contents: `import { Headers } from ${JSON.stringify(LEAN_FETCH)};${contents}` }
    })
  },
}
