// `--worktree`: a linked working tree of git's, so that its branch is in the user's own repository.
import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { Host } from '../host/host.ts'
import { pathOutside } from '../kit/git.ts'
import { codeOf, DscodeError, usageError } from '../lib/errors.ts'
import { mainTopOf, topOf } from '../lib/repository.ts'
import { localTime } from '../lib/time.ts'
import { shellWord } from '../lib/words.ts'

/** A tracked folder of hooks may hold what a sandboxed command wrote. */
const NO_PROGRAMS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false']

/** Makes a copy of the Host's workspace at its last commit, beside the repository. Returns where to work in it. */
export function createWorktree(host: Host, { branch = newBranchName() }: { branch?: string | undefined }): string {
  const { workspace } = host
  const top = topOf(workspace)
  if (!top) throw usageError(`${workspace} is not in a git repository, so it can have no worktree.`)
  // Checking files out runs the filters that the repository names, as Git LFS needs.
  if (!host.service('trust').isTrusted(workspace)) {
    const hint = 'If you trust what is in it, add --trust.'
    throw new DscodeError('UNTRUSTED', {
      message: 'A worktree needs a trusted folder, and this one is not.',
      hint,
      exitCode: 3,
    })
  }
  const folder = join(`${mainTopOf(top) ?? top}.worktrees`, branch.replace(/^dscode\//, '').replaceAll('/', '-'))
  if (existsSync(folder))
    throw usageError(
      `${folder} exists already.`,
      `Work there with --cwd ${shellWord(folder)}, or choose another --branch.`,
    )
  git(top, ['rev-parse', '--verify', 'HEAD'], 'A worktree starts from a commit, so make one first.')
  git(top, ['check-ref-format', '--branch', branch], 'Choose another --branch.')
  mkdirFor(folder)
  git(top, ['worktree', 'add', '--quiet', '-b', branch, '--', folder, 'HEAD'], 'Mend that, or choose another --branch.')
  const cwd = join(realpathSync(folder), relative(top, workspace))
  mkdirSync(cwd, { recursive: true })
  host.warn(
    `Working in ${cwd}, on the new branch ${branch}, from your last commit: uncommitted and ignored files are not there. ` +
      `When you are done with it: git worktree remove ${shellWord(folder)}`,
  )
  return cwd
}

function newBranchName(): string {
  return `dscode/${localTime(Date.now()).slice(0, 10)}-${randomBytes(3).toString('hex')}`
}

/** Ahead of git, which would leave its new branch behind. */
function mkdirFor(folder: string): void {
  try {
    mkdirSync(join(folder, '..'), { recursive: true })
  } catch (cause) {
    const hint = 'Make one elsewhere with "git worktree add", and start dscode in it.'
    throw new DscodeError('WORKTREE_FAILED', { message: `Cannot make ${folder} (${codeOf(cause)}).`, hint, cause })
  }
}

function git(top: string, args: string[], hint: string): void {
  try {
    execFileSync('git', [...NO_PROGRAMS, ...args], {
      cwd: top,
      env: { ...process.env, PATH: pathOutside([top]) },
      stdio: 'pipe',
    })
  } catch (cause) {
    const said = String((cause as { stderr?: Buffer }).stderr ?? cause)
      .trim()
      .replace(/^fatal: |\.$/g, '')
    throw new DscodeError('WORKTREE_FAILED', { message: `git made no worktree: ${said}.`, hint, cause })
  }
}
