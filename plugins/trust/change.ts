import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import type { HashedFile } from '../../lib/hashed-files.ts'
import type { PinChange } from './api.ts'

const DIFF_MS = 2000

export function describeChange({ path, bytes, hash }: HashedFile, pinned: string | undefined): PinChange {
  const summary = (why: string): string => `+++ ${path}\n(${why}: ${bytes.length} bytes, SHA-256 ${hash})\n`
  if (pinned === undefined && /(^|\/)node_modules\//.test(path)) return { path, hash, diff: summary('from a package') }
  // One NUL in a comment must not hide a script from the reader.
  if (bytes.includes(0) && !/\.([cm]?[jt]sx?|sh|py)$/.test(path)) return { path, hash, diff: summary('not text') }
  return { path, hash, diff: describeDifference({ path, before: pinned, after: new TextDecoder().decode(bytes) }) }
}

/** A text is undefined where there is no file. */
export function describeDifference({ path, before, after }: { path: string; before?: string; after?: string }): string {
  const options = { context: 3, timeout: DIFF_MS, headerOptions: FILE_HEADERS_ONLY }
  const [from, to] = [before === undefined ? '/dev/null' : path, after === undefined ? '/dev/null' : path]
  const diff = createTwoFilesPatch(from, to, before ?? '', after ?? '', undefined, undefined, options)
  return diff ?? `+++ ${path}\n(too different to compare, so read it yourself)\n`
}
