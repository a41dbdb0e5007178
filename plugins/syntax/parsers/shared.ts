import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { workerData } from 'node:worker_threads'
import { brotliDecompressSync } from 'node:zlib'
import type { Problem } from '../../../lib/problems.ts'

/** One of those that scripts/parsers.ts packs. */
export function wasmOf(name: string): Buffer {
  return brotliDecompressSync(readFileSync(join(workerData, `${name}.wasm.br`)))
}

export function problemAt(text: string, offset: number, message: string): Problem {
  const lines = text.slice(0, offset).split('\n')
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1, message }
}
