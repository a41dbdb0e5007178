// `dscode eval from-git`: makes a task of each commit that passes `--check`.
import { existsSync, mkdirSync, realpathSync, renameSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import type { HostService } from '../../../host/api.ts'
import type { Git } from '../../../kit/git.ts'
import { withUsersGit } from '../../../kit/users-git.ts'
import { childrenOf } from '../../../lib/entries.ts'
import { codeOf, DscodeError, messageOf, usageError } from '../../../lib/errors.ts'
import { sha256 } from '../../../lib/hash.ts'
import { Presence } from '../../../lib/presence.ts'
import { isInside } from '../../../lib/real-path.ts'
import { removeTree } from '../../../lib/remove-tree.ts'
import { type GitFolders, gitFoldersOf, topOf } from '../../../lib/repository.ts'
import { oneLine, plainText } from '../../../lib/terminal-text.ts'
import { counted, shellWord } from '../../../lib/words.ts'
import { type Check, checkTask, excerptOf } from '../tasks/check.ts'
import { isVirtualEnvironment, readDependencies } from '../tasks/dependencies.ts'
import { DEFAULT_JUDGE_SECONDS, isTaskFolder, readFolderTask } from '../tasks/folder-task.ts'
import { Judge } from '../tasks/judge.ts'
import type { FromGitContext } from './cli.ts'
import { type Commit, changesOf, recentCommits } from './commits.ts'
import { installedPaths, storePackages } from './packages.ts'
import { type Recipe, taskName, writeTask } from './task-files.ts'

interface Outcome {
  commit: string
  subject: string
  status: 'made' | 'existing' | 'skipped'
  task?: string
  reason?: string
  /** The end of the tests' output. */
  detail?: string
}

interface Workshop {
  out: string
  recipe: Recipe
  judge: Judge
}

const STORE = '.dependencies'
/** A task is written under this name, and renamed once it has passed. */
const DRAFT = '.draft'
const DEFAULT_TASKS = 20
const DEFAULT_COMMITS = 200
const REASONS: Partial<Record<Check['status'], string>> = {
  'passes-at-start': 'its tests pass before the change',
  'solution-fails': 'its tests fail after the change',
}
const UNRUNNABLE = 'its tests cannot be run'

const progress = (line: string): void => void process.stderr.write(`${plainText(line)}\n`)

export async function makeTasks(context: FromGitContext): Promise<number> {
  const { args, host, services } = context
  const command = args['test-cmd']?.trim()
  if (!command) throw usageError('from-git needs --test-cmd.', 'Give what runs your tests, such as "npm test".')
  const { top, folders } = repositoryOf(host.workspace)
  const extras = (args.with ?? []).map(path => extraPath(top, resolve(host.workspace, path)))
  const rows = { sandbox: { mode: args.sandbox }, permissions: { allowHosts: args['allow-host'] } }
  const judge = await Judge.open({ ...context, rows })
  const { signal } = judge.sandbox
  const under = relative(top, host.workspace)
  const options = { processes: services.processes, home: host.home, top, folders, signal }

  return withUsersGit(options, async (git, scratch) => {
    // After Ctrl-C, nothing waits for this function to end.
    host.hooks.stopped.tap('eval-from-git', () => removeTree(scratch))
    await requireCommit(git, top)
    const commits = await recentCommits(git, { limit: args['max-commits'] ?? DEFAULT_COMMITS, under })
    const out = claimFolder(host, context.positional('out'))
    const installed = [...new Set([...(await installedPaths(git, top)), ...extras])]
    await keepPackages({ top, out, installed, signal })
    const recipe: Recipe = {
      git,
      scratch,
      under,
      testCommand: fromTop(command, { top, under, installed }),
      seconds: args.timeout ?? DEFAULT_JUDGE_SECONDS,
      dependencies: installed.length > 0 ? `../${STORE}` : undefined,
    }
    return report(context, await tryCommits(commits, { out, recipe, judge }, args['max-tasks'] ?? DEFAULT_TASKS))
  })
}

function repositoryOf(workspace: string): { top: string; folders: GitFolders } {
  const top = topOf(workspace)
  const folders = top && gitFoldersOf(top)
  if (top && folders) return { top, folders }
  throw usageError(`${workspace} is not in a git repository.`, 'Run it in your project, or name that with --workspace.')
}

function extraPath(top: string, path: string): string {
  if (path !== top && isInside(top, path) && existsSync(path)) return relative(top, path)
  throw usageError(`--with takes a file or folder inside the repository, and ${path} is not one.`)
}

async function requireCommit(git: Git, top: string): Promise<void> {
  await git(['rev-parse', '--verify', 'HEAD']).catch(error => {
    throw codeOf(error) === 'GIT_FAILED' ? usageError(`The repository at ${top} has no commit yet.`) : error
  })
}

/** Makes the folder this process's alone, until the Host stops. What is half made goes then, and after a run that was killed. */
function claimFolder(host: HostService, path: string): string {
  const out = openFolder(path)
  const [presence, lock] = [new Presence(host.home), `from-git-${sha256(out).slice(0, 16)}`]
  if (presence.isAlive(lock)) {
    const message = `Another process is making tasks in ${out}.`
    throw new DscodeError('EVAL_BUSY', { message, hint: 'Wait for it, or stop it.', exitCode: 3 })
  }
  const release = presence.hold(lock)
  tidyUp(out)
  host.hooks.stopped.tap('eval-from-git', () => {
    tidyUp(out)
    release()
  })
  return out
}

function openFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true })
    return realpathSync(path)
  } catch (error) {
    throw usageError(`Cannot make the folder ${path} (${codeOf(error)}).`, 'Name another for the tasks.')
  }
}

function tidyUp(out: string): void {
  removeTree(join(out, DRAFT))
  const hasTasks = childrenOf(out).some(({ name }) => isTaskFolder(join(out, name)))
  if (!hasTasks) removeTree(join(out, STORE))
}

/** The packages that earlier tasks were checked with stay as they are, unless more folders are wanted now. */
async function keepPackages(job: {
  top: string
  out: string
  installed: string[]
  signal: AbortSignal
}): Promise<void> {
  const { top, out, installed, signal } = job
  const store = join(out, STORE)
  if (installed.length === 0 || holdsAll(store, installed)) return
  progress(`Copying ${installed.join(', ')} to ${store}, once for all tasks.`)
  removeTree(store)
  await storePackages(top, { store, folders: installed }, signal)
}

function holdsAll(store: string, folders: string[]): boolean {
  try {
    const stored = readDependencies(store).folders
    return folders.every(folder => stored.includes(folder))
  } catch {
    return false
  }
}

/** The copy's own programs come first, so that `pytest` is not that of an environment which leads to the checkout. */
function fromTop(
  command: string,
  { top, under, installed }: { top: string; under: string; installed: string[] },
): string {
  const programs = installed
    .filter(path => isInside(join(top, path, '..'), join(top, under)))
    .map(path => join(path, isVirtualEnvironment(join(top, path)) ? 'bin' : '.bin'))
    .filter(path => existsSync(join(top, path)))
    .map(path => `"$PWD"/${shellWord(path)}`)
  return [
    ...(programs.length > 0 ? [`export PATH=${programs.join(':')}:"$PATH"`] : []),
    ...(under ? [`cd ${shellWord(`./${under}`)} || exit`] : []),
    command,
  ].join('; ')
}

async function tryCommits(commits: Commit[], workshop: Workshop, maxTasks: number): Promise<Outcome[]> {
  const outcomes: Outcome[] = []
  let tasks = 0
  let hasShownOutput = false
  for (const commit of commits) {
    const outcome = await tryCommit(commit, workshop)
    const { status, reason, detail, task } = outcome
    const place = `[${outcomes.push(outcome)}/${commits.length}] ${commit.hash.slice(0, 10)}`
    progress(`${place} ${oneLine(commit.subject, 50)}: ${reason ? `skipped, as ${reason}` : `${status} task`}`)
    // If the command cannot work in a copy, the user should see why at once.
    if (detail && !hasShownOutput) progress(excerptOf(detail).join('\n'))
    hasShownOutput ||= detail !== undefined
    if (task && ++tasks === maxTasks) break
  }
  return outcomes
}

async function tryCommit(commit: Commit, { out, recipe, judge }: Workshop): Promise<Outcome> {
  const about = { commit: commit.hash, subject: commit.subject }
  const task = taskName(commit)
  if (existsSync(join(out, task))) return { ...about, status: 'existing', task }
  const draft = join(out, DRAFT)
  try {
    const changes = await changesOf(recipe.git, commit)
    if (typeof changes === 'string') return { ...about, status: 'skipped', reason: changes }
    await writeTask(draft, commit, changes, recipe)
    const { status, detail } = await checkTask(readFolderTask(draft, task), judge)
    if (status !== 'ok') return { ...about, status: 'skipped', reason: REASONS[status] ?? UNRUNNABLE, detail }
    renameSync(draft, join(out, task))
    return { ...about, status: 'made', task }
  } catch (error) {
    judge.sandbox.signal.throwIfAborted()
    if (codeOf(error) === 'ENOSPC') throw error
    return { ...about, status: 'skipped', reason: 'its files cannot be copied', detail: messageOf(error) }
  } finally {
    removeTree(draft)
  }
}

function report({ print, positional }: FromGitContext, commits: Outcome[]): number {
  const count = (status: Outcome['status']): number => commits.filter(outcome => outcome.status === status).length
  const [made, existing, skipped] = [count('made'), count('existing'), count('skipped')]
  const hasAny = made + existing > 0
  const reasons = [...new Set(commits.flatMap(({ reason }) => reason ?? []))].map(
    reason => `  ${commits.filter(outcome => outcome.reason === reason).length} skipped, as ${reason}`,
  )
  const lines = [
    `Made ${counted(made, 'task')} from ${counted(commits.length, 'commit')}${existing > 0 ? `, and kept ${existing}` : ''}.`,
    ...reasons,
    ...(hasAny ? [`Next: dscode eval ${shellWord(positional('out'))}`] : []),
  ]
  print({ json: { made, existing, skipped, commits }, text: lines.join('\n') })
  return hasAny ? 0 : 1
}
