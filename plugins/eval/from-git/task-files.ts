// Writes the folder of the task that one commit gives.
import { writeFileSync } from 'node:fs'
import { join, normalize } from 'node:path'
import { stringify } from 'smol-toml'
import type { Git } from '../../../kit/git.ts'
import type { Change } from '../../../kit/git-trees.ts'
import { isTestFile } from '../../../lib/test-files.ts'
import { shellWord, splitWords } from '../../../lib/words.ts'
import { bashScript, LAY_FILES } from '../tasks/scripts.ts'
import { type Changes, type Commit, exportFiles } from './commits.ts'

/** What all the tasks of one run have in common. */
export interface Recipe {
  git: Git
  scratch: string
  /** As it is run from the top of the repository. */
  testCommand: string
  /** The folder, from the top, in which the user's own command runs. */
  under: string
  seconds: number
  /** From a task's folder to the store of installed packages, if there is one. */
  dependencies: string | undefined
}

/** Files that decide which tests run. */
const RUNNER_SETTINGS =
  /(^|\/)(package\.json|(jest|vitest)\.config\.[^/]+|\.mocharc\.[^/]+|\.?pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml)$/

/** Names that a runner picks up by itself. The agent's could clash with the real tests, or pass in their place. */
const FOUND_TESTS = ['conftest.py', 'test_*.py', '*_test.py', '*_test.go', '*.test.[jt]s', '*.spec.[jt]s']
const FOUND_SETTINGS = ['pytest.ini', '.pytest.ini', 'jest.config.*', 'vitest.config.*', '.mocharc.*']
const NOT_SEARCHED = ['.git', '.github', 'node_modules', 'site-packages', 'vendor']

export function taskName({ hash, subject }: Commit): string {
  const words = subject.toLowerCase().match(/[a-z\d]+/g) ?? []
  return [hash.slice(0, 10), ...words.slice(0, 5)].join('-').slice(0, 60)
}

export async function writeTask(
  folder: string,
  commit: Commit,
  { tests, others }: Changes,
  recipe: Recipe,
): Promise<void> {
  const { git, scratch, testCommand, under, seconds, dependencies } = recipe
  const solved = new Set(others.map(({ path }) => path))
  const named = splitWords(testCommand).map(word => normalize(join(under, word)))
  // The tests that the commit left alone come back too, with what runs them, in case the agent changed those.
  const isJudging = (path: string): boolean =>
    !solved.has(path) && (isTestFile(path) || RUNNER_SETTINGS.test(path) || named.includes(path))
  const exportTo = (part: string, from: string, keeps: (path: string) => boolean): Promise<void> =>
    exportFiles(git, { commit: from, to: join(folder, part), scratch, keeps })
  await exportTo('environment', commit.parent, () => true)
  await exportTo('tests/files', commit.hash, isJudging)
  await exportTo('solution/files', commit.hash, path => solved.has(path))

  const write = (path: string, text: string, mode?: number): void => writeFileSync(join(folder, path), text, { mode })
  write('instruction.md', `${commit.message}\n`)
  write('tests/test.sh', bashScript(clearing(solved), ...removalsOf(tests), LAY_FILES, testCommand), 0o755)
  write('solution/solve.sh', bashScript(...removalsOf(others), LAY_FILES), 0o755)
  const settings = {
    metadata: { commit: commit.hash },
    verifier: { timeout_sec: seconds },
    dscode: { test_cmd: testCommand, ...(dependencies && { dependencies }) },
  }
  write('task.toml', `${stringify(settings).trimEnd()}\n`)
}

/** The commit's own are laid back afterwards. Where it changed the runner's settings, those are the agent's to write. */
function clearing(solved: Set<string>): string {
  const anyOf = (names: string[]): string => `'(' ${names.map(name => `-name ${shellWord(name)}`).join(' -o ')} ')'`
  const kept = [...solved].filter(path => RUNNER_SETTINGS.test(path)).map(path => `! -path ${shellWord(`./${path}`)}`)
  const found = [anyOf([...FOUND_TESTS, ...FOUND_SETTINGS]), '! -type d', ...kept].join(' ')
  return `find . ${anyOf(NOT_SEARCHED)} -prune -o ${found} -exec rm -f {} +`
}

function removalsOf(changes: Change[]): string[] {
  return changes.filter(({ after }) => !after).map(({ path }) => `rm -f ${shellWord(`./${path}`)}`)
}
