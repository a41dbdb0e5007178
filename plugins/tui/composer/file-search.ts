import { execFile } from 'node:child_process'
import fuzzysort from 'fuzzysort'
import { plainText } from '../../../lib/terminal-text.ts'

const FRESH_MS = 5000
const MOST_SHOWN = 50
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
  return fuzzysort.go(query, paths, { limit: MOST_SHOWN, threshold: 0 }).map(({ target }) => target)
}

async function listFiles(cwd: string): Promise<string[]> {
  const { rgPath } = await import('@vscode/ripgrep')
  // In a huge folder, what was found by the limit will do.
  const output = await new Promise<string>(resolve => {
    execFile(rgPath, LIST, { cwd, timeout: 2000, maxBuffer: 16 << 20 }, (_error, stdout) => resolve(stdout))
  })
  const paths = output.split('\0').slice(0, -1)
  return paths.filter(path => plainText(path) === path && !/["\n\t]/.test(path)).sort((a, b) => a.length - b.length)
}
