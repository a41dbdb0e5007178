import { execFile } from 'node:child_process'
import { setImmediate as nextTurn } from 'node:timers/promises'
import fuzzysort from 'fuzzysort'
import { plainText } from '../lib/terminal-text.ts'

const FRESH_MS = 5000
const MOST_SHOWN = 50
/** As many paths as take a few milliseconds. */
const SLICE = 1000
const LIST = ['--files', '--null', '--no-config', '--no-messages', '--no-require-git', '--hidden', '--glob=!.git']

let latest: { workspace: string; at: number; paths: Promise<string[]> } | undefined

/** The workspace's files that best match, less those that its ignore files name. */
export async function searchFiles(workspace: string, query: string): Promise<string[]> {
  if (latest?.workspace !== workspace || Date.now() - latest.at > FRESH_MS) {
    fuzzysort.cleanup()
    latest = { workspace, at: Date.now(), paths: listFiles(workspace) }
  }
  const paths = await latest.paths
  if (!query) return paths.slice(0, MOST_SHOWN)
  const matches = await inSlices(paths, slice => fuzzysort.go(query, slice, { limit: MOST_SHOWN, threshold: 0 }))
  matches.sort((a, b) => b.score - a.score)
  return matches.slice(0, MOST_SHOWN).map(({ target }) => target)
}

/** Keys are read and drawn between the slices, so that a large workspace delays only the menu. */
async function inSlices<T>(paths: string[], work: (slice: string[]) => readonly T[]): Promise<T[]> {
  const results: T[] = []
  for (let start = 0; start < paths.length; start += SLICE) {
    if (start > 0) await nextTurn()
    results.push(...work(paths.slice(start, start + SLICE)))
  }
  return results
}

async function listFiles(cwd: string): Promise<string[]> {
  const { rgPath } = await import('@vscode/ripgrep')
  // In a huge folder, what was found by the limit will do.
  const output = await new Promise<string>(resolve => {
    execFile(rgPath, LIST, { cwd, timeout: 2000, maxBuffer: 16 << 20 }, (_error, stdout) => resolve(stdout))
  })
  const canBeTyped = (path: string): boolean => plainText(path) === path && !/["\n\t]/.test(path)
  const paths = await inSlices(output.split('\0').slice(0, -1), slice => slice.filter(canBeTyped))
  return paths.sort((a, b) => a.length - b.length)
}
