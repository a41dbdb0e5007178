import { type Diagnostic, initSync, PositionEncoding, Workspace } from '@astral-sh/ruff-wasm-web'
import type { Problem } from '../../../lib/problems.ts'
import { wasmOf } from './shared.ts'

initSync({ module: wasmOf('ruff') })
// Syntax is always checked. These rules add a `break`, `continue` or `return` that has slipped out of its block.
const ruff = new Workspace(
  { 'target-version': 'py314', lint: { select: ['F701', 'F702', 'F706'] } },
  PositionEncoding.Utf16,
)

/** Ruff's parser, since grammars made for editors let wrong indentation pass. */
export function python(text: string): Problem[] {
  const diagnostics: Diagnostic[] = ruff.check(text)
  return diagnostics
    .map(({ start_location: { row, column }, message }) => ({ line: row, column, message }))
    .filter(({ message }) => !message.includes('syntax was added in Python'))
    .sort((a, b) => a.line - b.line || a.column - b.column)
}
