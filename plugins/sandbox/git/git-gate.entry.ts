// Runs inside a sandbox in which part of the working tree is read-only. git does not stop at a file that it cannot
// rewrite: it moves HEAD all the same. So this finds such files beforehand. Nor can git tell the files of a hidden
// folder from deleted ones, and it would commit that.
//   refuse GIT ARGS…   says why and exits 1 if that command would meet one
//   list GIT CALLS     prints those of each call, given as JSON, without using the network
import { spawnSync } from 'node:child_process'
import { accessSync, constants } from 'node:fs'
import { dirname, join } from 'node:path'
import { ancestorsOf, entryAt } from '../../../lib/entries.ts'
import { codeOf } from '../../../lib/errors.ts'
import { withoutGitOptions } from '../../../lib/shell/programs.ts'
import { firstFew } from '../../../lib/words.ts'
import { type Ask, plannedChanges } from './planned-changes.ts'
import { stagedDeletions } from './staged-deletions.ts'

const [mode, program = 'git', ...given] = process.argv.slice(2)

function gitWith(options: string[]): Ask {
  return question => {
    const env = { ...process.env, GIT_OPTIONAL_LOCKS: '0' }
    const { status, stdout } = spawnSync(program, [...options, ...question], {
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    })
    return status === 0 ? stdout : undefined
  }
}

const topBy = (git: Ask): string | undefined => git(['rev-parse', '--show-toplevel'])?.trimEnd()

function obstacles(args: string[], git: Ask, top = topBy(git)): string[] {
  const planned = top ? plannedChanges(args, { git, mayFetch: mode === 'refuse' }) : []
  return [...new Set(planned)].map(path => join(top ?? '', path)).filter(isReadOnly)
}

function objection(args: string[], git: Ask): string | undefined {
  const top = topBy(git)
  if (!top) return undefined
  const named = (paths: string[]): string =>
    firstFew(
      paths.map(path => `'${path}'`),
      3,
    )
  const unwritable = obstacles(args, git, top)
  if (unwritable.length > 0) return `It would change ${named(unwritable)}: Read-only file system`
  const hidden = stagedDeletions(args, git, path => isHidden(join(top, path), top))
  if (hidden.length === 0) return undefined
  return `It would record ${named(hidden)} as deleted, though a deny rule only hides that from commands. Name the files that you changed: git add FILE…, then git commit without -a.`
}

/** A hidden folder is an empty file system of its own. */
function isHidden(path: string, top: string): boolean {
  const folder = ancestorsOf(path).findLast(entryAt) ?? '/'
  return folder !== top && isReadOnly(folder) && entryAt(folder)?.dev !== entryAt(dirname(folder))?.dev
}

/** A hidden file is /dev/null here. */
function isReadOnly(path: string): boolean {
  const entry = entryAt(path)
  if (!entry || entry.isSymbolicLink()) return isReadOnly(dirname(path))
  try {
    accessSync(path, constants.W_OK)
    return entry.isCharacterDevice()
  } catch (error) {
    return codeOf(error) === 'EROFS' || codeOf(error) === 'EPERM'
  }
}

if (mode === 'list') {
  const calls: { folder: string; args: string[] }[] = JSON.parse(given[0] ?? '[]')
  process.stdout.write(JSON.stringify(calls.flatMap(({ folder, args }) => obstacles(args, gitWith(['-C', folder])))))
} else {
  const words = ['git', ...given].map(value => ({ value, isFixed: true }))
  const args = withoutGitOptions(words)
    .slice(1)
    .map(({ value }) => value)
  const why = objection(args, gitWith(given.slice(0, given.length - args.length)))
  if (why) {
    process.stderr.write(`git ${args[0]} did not run, so nothing changed. ${why}\n`)
    process.exitCode = 1
  }
}
