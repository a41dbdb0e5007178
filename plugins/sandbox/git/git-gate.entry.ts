// Runs inside a sandbox in which part of the working tree is read-only. git does not stop at a file that it cannot
// rewrite: it moves HEAD all the same. So this finds such files beforehand.
//   refuse GIT ARGS…   says why and exits 1 if that command would meet one
//   list GIT CALLS     prints those of each call, given as JSON, without using the network
import { spawnSync } from 'node:child_process'
import { accessSync, constants } from 'node:fs'
import { dirname, join } from 'node:path'
import { entryAt } from '../../../lib/entries.ts'
import { codeOf } from '../../../lib/errors.ts'
import { withoutGitOptions } from '../../../lib/shell/programs.ts'
import { firstFew } from '../../../lib/words.ts'
import { type Ask, plannedChanges } from './planned-changes.ts'

const [mode, program = 'git', ...given] = process.argv.slice(2)

function obstacles(args: string[], options: string[]): string[] {
  const git: Ask = question => {
    const env = { ...process.env, GIT_OPTIONAL_LOCKS: '0' }
    const { status, stdout } = spawnSync(program, [...options, ...question], {
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
    })
    return status === 0 ? stdout : undefined
  }
  const top = git(['rev-parse', '--show-toplevel'])?.trimEnd()
  const planned = top ? plannedChanges(args, { git, mayFetch: mode === 'refuse' }) : []
  return [...new Set(planned)].map(path => join(top ?? '', path)).filter(isReadOnly)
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
  process.stdout.write(JSON.stringify(calls.flatMap(({ folder, args }) => obstacles(args, ['-C', folder]))))
} else {
  const words = ['git', ...given].map(value => ({ value, isFixed: true }))
  const args = withoutGitOptions(words)
    .slice(1)
    .map(({ value }) => value)
  const paths = obstacles(args, given.slice(0, given.length - args.length))
  if (paths.length > 0) {
    const names = firstFew(
      paths.map(path => `'${path}'`),
      3,
    )
    process.stderr.write(
      `git ${args[0]} did not run, so nothing changed. It would change ${names}: Read-only file system\n`,
    )
    process.exitCode = 1
  }
}
