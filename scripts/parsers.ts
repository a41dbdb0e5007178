import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { brotliCompress, constants } from 'node:zlib'
import { packageRoot } from '../lib/package-root.ts'
import { GRAMMARS } from '../plugins/syntax/languages.ts'

const TREE_SITTER = '@vscode/tree-sitter-wasm/wasm'
const SOURCES = {
  ruff: '@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm',
  'tree-sitter': `${TREE_SITTER}/tree-sitter.wasm`,
  ...Object.fromEntries(GRAMMARS.map(name => [name, `${TREE_SITTER}/tree-sitter-${name}.wasm`])),
}
/** Higher qualities save little more, and take many times as long. */
const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 }

/** The WebAssembly parsers of the `syntax` row. They ship compressed, at a sixth of their size. */
export async function packParsers(dist: string): Promise<void> {
  await mkdir(join(dist, 'parsers'))
  const packing = Object.entries(SOURCES).map(async ([name, source]) => {
    const bytes = await readFile(join(packageRoot, 'node_modules', source))
    await writeFile(join(dist, 'parsers', `${name}.wasm.br`), await promisify(brotliCompress)(bytes, { params }))
  })
  await Promise.all(packing)
}
