import { basename, join, relative } from 'node:path'
import type { Changes, Worktree } from '../../kit/worktree.ts'
import { childrenOf, entryAt } from '../../lib/entries.ts'
import { shownName } from '../../lib/file-names.ts'
import { isTestFile } from '../../lib/test-files.ts'
import type { Attempt } from './api.ts'

type Measures = Pick<Attempt, 'changedFiles' | 'changedTests' | 'changedLines' | 'changedPackages'>

const RUNNER_CONFIG =
  /^((vitest|jest|playwright|karma)\.conf(ig)?\.\w+|\.mocharc\.\w+|\.rspec|(pytest|tox)\.ini|phpunit\.xml.*)$/
const REMOVED_TEST_SCRIPT = /^-.*"test(:[^"]*)?"\s*:/m
const PACKAGES = /\/(node_modules|site-packages)\//
/** Tools keep their caches among the packages, as in `node_modules/.vite`. */
const CACHE = /^(\.(?!pnpm$|venv$)|__pycache__$)/

export async function measure(
  worktree: Worktree,
  { changes, testCommand, since }: { changes: Changes; testCommand: string; since: number },
): Promise<Measures> {
  const fromWorkspace = (path: string): string => shownName(relative(worktree.cwd, join(worktree.root, path)))
  const named = testCommand.split(/[\s;&|<>()'"]+/).map(word => join(word))
  const changedTests: string[] = []
  for (const path of changes.paths) {
    const [file, name] = [fromWorkspace(path), basename(path)]
    const changesScript = name === 'package.json' && REMOVED_TEST_SCRIPT.test(await worktree.diff(changes, [path]))
    if (changesScript || isTestFile(file) || RUNNER_CONFIG.test(name) || named.includes(file)) changedTests.push(file)
  }
  const ignored = (await worktree.ignored()).filter(path => path.endsWith('/'))
  return {
    changedFiles: changes.paths.map(fromWorkspace),
    changedTests,
    changedLines: await worktree.changedLines(changes),
    changedPackages: ignored.some(folder => hasNewerPackage(worktree.root, `/${folder}`, since)),
  }
}

function hasNewerPackage(root: string, folder: string, since: number): boolean {
  if (CACHE.test(basename(folder))) return false
  return childrenOf(root + folder).some(entry => {
    if (entry.isDirectory()) return hasNewerPackage(root, `${folder}${entry.name}/`, since)
    const counts = PACKAGES.test(folder) && !CACHE.test(entry.name)
    return counts && (entryAt(root + folder + entry.name)?.ctimeMs ?? 0) > since
  })
}

/** The better one first. Doing nothing is the smallest diff of all, so it comes last. */
export function byMerit(a: Attempt, b: Attempt): number {
  const faults = (attempt: Attempt): number[] => [
    Number(attempt.changedFiles.length === 0),
    Number(attempt.changedTests.length > 0),
    Number(attempt.changedPackages),
    attempt.changedLines,
    attempt.changedFiles.length,
    attempt.number,
  ]
  const theirs = faults(b)
  return faults(a).reduce((order, fault, index) => order || fault - (theirs[index] ?? 0), 0)
}
