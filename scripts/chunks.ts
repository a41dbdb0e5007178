import { createHash } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { type BuildOptions, build, type Metafile, type Plugin, transform } from 'esbuild'
import { lazyImports } from './lazy-imports.ts'

const MAIN = 'cli/main.ts'
const SDK = 'sdk/embedded.ts'
/** What nearly every run loads. Leaving a module out of this list only makes it a file of its own. */
const START_MODULES =
  /^(cli\/main|plugins\/(?!tui|web|acp|bridge|sidecar|queue)[\w-]+\/index|plugins\/models\/chat\/adapter)\.ts$/

/** The code of each chunk, by file name. */
type Chunks = Map<string, string>

export interface Bundle {
  /** The file that holds the chunks of a start, and the chunks that export `main` and `startAgent`. */
  manifest: { start: string; main: string; sdk: string }
  metafile: Metafile
}

/**
 * Every `import()` in the source starts a chunk. esbuild splits only ES modules, and V8's code cache takes only scripts,
 * so each chunk is then turned into a function for bin/bundle.cjs to call.
 */
export async function buildChunks(shared: BuildOptions, dist: string): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: [MAIN, SDK],
    outdir: dist,
    entryNames: '[name]-[hash]',
    format: 'esm',
    splitting: true,
    write: false,
    metafile: true,
    plugins: [lazyImports(/^(cliui|string-width)$/)],
  })
  refuseCommonJsChunks(metafile)
  const all: Chunks = new Map(outputFiles.map(({ path, text }) => [basename(path), text]))
  const atStart = startChunks(metafile)
  const joined = await joinChunks(shared, new Map([...all].filter(([name]) => atStart.has(name))))
  const start = `start-${createHash('sha256').update(joined).digest('hex').slice(0, 8)}.js`
  const files = new Map([...all].filter(([name]) => !atStart.has(name))).set(start, joined)
  await Promise.all([...files].map(async ([name, code]) => writeFile(join(dist, name), await asFunction(shared, code))))
  const chunkOf = (source: string): string =>
    basename(Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === source)?.[0] ?? '')
  return { manifest: { start, main: chunkOf(MAIN), sdk: chunkOf(SDK) }, metafile }
}

/** Such a chunk has only a default export, though the types and the unbundled source give it named ones. */
function refuseCommonJsChunks({ inputs, outputs }: Metafile): void {
  for (const { entryPoint = '' } of Object.values(outputs)) {
    if (inputs[entryPoint]?.format !== 'cjs') continue
    throw new Error(`${entryPoint} is CommonJS, so import() a module that re-exports it, as lib/yaml.ts does.`)
  }
}

/** The chunks of `START_MODULES`, and all that they import. */
function startChunks({ outputs }: Metafile): Set<string> {
  const paths = new Set(Object.keys(outputs).filter(path => START_MODULES.test(outputs[path]?.entryPoint ?? '')))
  for (const path of paths) {
    const imports = outputs[path]?.imports.filter(({ kind, external }) => kind === 'import-statement' && !external)
    for (const imported of imports ?? []) paths.add(imported.path)
  }
  return new Set([...paths].map(path => basename(path)))
}

/**
 * A start needs over a hundred chunks, and loading a small file costs more than running it. So they become one module,
 * which exports a function for each that evaluates it on first use.
 */
async function joinChunks(shared: BuildOptions, chunks: Chunks): Promise<string> {
  const namespace = 'chunk'
  const fromMemory: Plugin = {
    name: 'chunks-from-memory',
    setup(build) {
      build.onResolve({ filter: /./ }, ({ path }) =>
        chunks.has(path.slice(2)) ? { namespace, path: path.slice(2) } : { path, external: true },
      )
      build.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: chunks.get(path) }))
    },
  }
  const loaders = [...chunks.keys()].map(name => `"${name}": () => require("./${name}")`)
  const { outputFiles } = await build({
    ...shared,
    stdin: { contents: `export const chunks = { ${loaders.join(',')} }` },
    format: 'esm',
    write: false,
    plugins: [fromMemory],
  })
  return outputFiles.map(({ text }) => text).join('')
}

async function asFunction({ target }: BuildOptions, module: string): Promise<string> {
  const { code } = await transform(module, {
    format: 'cjs',
    target,
    // For `{ ...a, b }` V8 makes new hidden classes every time, which pile up in a long run. esbuild's helper does not.
    supported: { 'dynamic-import': false, 'object-rest-spread': false },
    define: { 'import.meta.url': '__moduleUrl' },
    minifyWhitespace: true,
    lineLimit: 500,
    legalComments: 'inline',
  })
  // esbuild leaves regular expressions as they are, and one character beyond ASCII doubles a source's size in memory.
  const ascii = code.replace(/[^\0-\x7f]/g, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
  return `(function(module,require,__moduleUrl,__filename,__dirname){"use strict";${ascii}\n})`
}
