import { existsSync, mkdirSync, statfsSync, writeFileSync } from 'node:fs'
import { delimiter, isAbsolute, join, resolve } from 'node:path'
import type { Readable } from 'node:stream'
import { buffer, text } from 'node:stream/consumers'
import { DscodeError } from '../lib/errors.ts'
import { decodeNames, encodeNames } from '../lib/file-names.ts'
import { isInside } from '../lib/real-path.ts'
import type { Processes } from '../plugins/processes/api.ts'

export interface GitCall {
  input?: string
  /** An index file to use in place of the repository's. */
  index?: string
  config?: Record<string, string>
  /** Other object folders to read from. */
  alternates?: readonly string[] | undefined
  /** Stops git once it has printed this much, and returns that. */
  maxCharacters?: number
}

/** Runs git and returns what it printed. Throws if it fails. */
export type Git = (args: readonly string[], call?: GitCall) => Promise<string>

export interface GitOptions {
  processes: Processes
  /** Created if it is missing. It must lie where no sandboxed command can write, such as in dscode's home. */
  gitDir: string
  workTree: string
  /** Other folders that commands can write to. No program is taken from these, or from the work tree. */
  writable: readonly string[]
  signal?: AbortSignal | undefined
}

/** Folders that hold nobody's work, whether or not an ignore file says so. */
export const ALWAYS_REBUILT = ['node_modules/', '__pycache__/', '.venv/']

const NEARLY_FULL_BYTES = 1_000_000
const CONFIG = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.attributesFile': '/dev/null',
  'core.quotePath': 'false',
  'protocol.allow': 'never',
  'gc.autoDetach': 'false',
}
/** This file outranks every `.gitattributes`, so bytes go in and come out unchanged. */
const ATTRIBUTES = '* -text -eol -filter -ident -working-tree-encoding !diff !merge\n'

/**
 * Git for dscode's own use, with the user's rights, on files that commands may have written. Git has no switch that
 * ignores a repository's config, so this never opens the work tree's own: it uses a repository that dscode keeps.
 * Keep to plumbing: `add`, and `status` without `--ignore-submodules=all`, enter nested repositories and obey their config.
 */
export function privateGit({ processes, gitDir, workTree, writable, signal }: GitOptions): Git {
  const env = {
    ...privateEnvironment(gitDir, [workTree, ...writable]),
    GIT_WORK_TREE: workTree,
    GIT_LITERAL_PATHSPECS: '1',
  }
  return async (args, { input, index, config, alternates, maxCharacters = Number.POSITIVE_INFINITY } = {}) => {
    const settings = Object.entries({ ...config, ...CONFIG }).flatMap(([key, value]) => ['-c', `${key}=${value}`])
    const git = await processes.start({
      argv: ['git', ...settings, ...args],
      cwd: workTree,
      env: {
        ...env,
        ...(index && { GIT_INDEX_FILE: index }),
        ...(alternates && { GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.map(quoted).join(delimiter) }),
      },
      policy: 'host',
      stdin: input === undefined ? undefined : 'pipe',
      signal,
    })
    if (input !== undefined) git.stdin?.end(encodeNames(input))
    const complaint = text(git.stderr).catch(() => '')
    const output = args.includes('-z')
      ? decodeNames(await buffer(git.stdout))
      : await textUpTo(git.stdout, maxCharacters)
    if (output.length === maxCharacters) return git.kill().then(() => output)
    if ((await git.exited).code === 0) return output
    signal?.throwIfAborted()
    const message = `git ${args[0]} failed: ${(await complaint).trim().slice(-500)}`
    throw new DscodeError('GIT_FAILED', { message, hint: adviceOnSpace(gitDir) })
  }
}

/** Git often says only that it could not write. */
function adviceOnSpace(folder: string): string | undefined {
  const disk = existsSync(folder) ? statfsSync(folder) : undefined
  const isFull = disk && disk.bavail * disk.bsize < NEARLY_FULL_BYTES
  return isFull ? `The disk that holds ${folder} is full. Free some space, and try again.` : undefined
}

async function textUpTo(stream: Readable, maxCharacters: number): Promise<string> {
  let output = ''
  for await (const chunk of stream.setEncoding('utf8')) {
    output += chunk
    if (output.length >= maxCharacters) break
  }
  return output.slice(0, maxCharacters)
}

/** A folder's name may hold the character that divides a list of them. */
function quoted(folder: string): string {
  return `"${folder.replace(/["\\]/g, '\\$&')}"`
}

/** Points git at a repository that dscode keeps, and at no config. Without HOME, git finds none of the user's. */
export function privateEnvironment(gitDir: string, writable: string[]): Record<string, string> {
  createRepository(gitDir)
  return { PATH: pathOutside(writable), LC_ALL: 'C', GIT_DIR: gitDir, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' }
}

/** The fields of output that was asked for with `-z`. */
export function fieldsOf(output: string): string[] {
  return output.split('\0').slice(0, -1)
}

/** Input for a command that was given `-z`. */
export function asFields(fields: readonly string[]): string {
  return fields.map(field => `${field}\0`).join('')
}

/** All that git needs of a repository. `git init` would cost a process, and copy in the system's hooks. */
export function createRepository(gitDir: string): void {
  if (existsSync(join(gitDir, 'HEAD'))) return
  for (const name of ['objects', 'refs', 'info']) mkdirSync(join(gitDir, name), { recursive: true, mode: 0o700 })
  writeFileSync(join(gitDir, 'info/attributes'), ATTRIBUTES)
  writeFileSync(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n')
}

/** A command could have put a `git` of its own in a folder such as `node_modules/.bin`. */
export function pathOutside(roots: string[]): string {
  const isWritable = (folder: string): boolean => roots.some(root => isInside(resolve(root), resolve(folder)))
  const folders = (process.env.PATH ?? '').split(delimiter)
  const safe = folders.filter(folder => isAbsolute(folder) && !isWritable(folder))
  return safe.join(delimiter) || '/usr/bin'
}
