import { execFile } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import { readObject } from './json-file.ts'
import type { Source } from './source.ts'

const TIMEOUT_MS = 10 * 60_000
const NPM_FLAGS = [
  '--ignore-scripts',
  // npm builds a dependency that comes from git, and older versions do so in spite of --ignore-scripts.
  '--git=false',
  // Peers are left out, since dscode itself lends `dscode` and `zod`.
  '--legacy-peer-deps',
  '--global=false',
  '--save',
  '--save-prod',
  '--save-exact',
  '--no-bin-links',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--loglevel=error',
]

export interface Installed {
  root: string
  commit?: string
}

/** Fetches a package into an empty folder. None of its code runs. */
export function install(source: Source, folder: string): Promise<Installed> {
  return source.from === 'git' ? fromGit(source, folder) : fromNpm(source, folder)
}

async function fromNpm({ spec, signal }: Source, folder: string): Promise<Installed> {
  await npmInstall({ cwd: folder, signal }, {}, [spec])
  const [name = ''] = Object.keys(Object(readObject(join(folder, 'package.json'))?.dependencies))
  return { root: join(folder, 'node_modules', name) }
}

/** Cloned here and not by npm, which would build it, and would refuse a repository without package.json. */
async function fromGit({ spec, signal }: Source, folder: string): Promise<Installed> {
  const [url = '', ref] = spec.split('#')
  if (ref?.startsWith('-')) {
    throw new DscodeError('PLUGIN_SOURCE', { message: `"${ref}" is not a branch, tag or commit.` })
  }
  const root = join(folder, 'clone', basename(url, '.git').replace(/^\.+|.*:/g, '') || 'plugin')
  const git = (args: string[], cwd = root): Promise<string> =>
    run('git', ['-c', 'core.hooksPath=/dev/null', '-c', 'protocol.ext.allow=never', ...args], { cwd, signal })
  await git(['clone', '--quiet', '--', url, root], folder)
  if (ref) await git(['checkout', '--quiet', ref, '--'])
  const commit = (await git(['rev-parse', 'HEAD'])).trim()
  rmSync(join(root, '.git'), { recursive: true })
  // Installed from above the clone, so that its .npmrc, workspaces and devDependencies have no say.
  const { dependencies } = readObject(join(root, 'package.json')) ?? {}
  if (isRecord(dependencies) && Object.keys(dependencies).length > 0)
    await npmInstall({ cwd: folder, signal }, dependencies, [])
  return { root, commit }
}

interface Place {
  cwd: string
  signal: AbortSignal | undefined
}

async function npmInstall(place: Place, dependencies: object, specs: string[]): Promise<void> {
  writeFileSync(join(place.cwd, 'package.json'), JSON.stringify({ private: true, dependencies }))
  await run('npm', ['install', `--prefix=${place.cwd}`, ...NPM_FLAGS, '--', ...specs], place)
}

async function run(program: string, args: string[], { cwd, signal }: Place): Promise<string> {
  signal?.throwIfAborted()
  // Inside a git hook these name the user's own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = process.env
  try {
    const running = promisify(execFile)(program, args, { cwd, env, timeout: TIMEOUT_MS })
    // execFile's own signal would settle while the program still writes to the folder that is about to be deleted.
    signal?.addEventListener('abort', () => running.child.kill('SIGKILL'))
    return (await running).stdout
  } catch (cause) {
    const output = isRecord(cause) && typeof cause.stderr === 'string' ? cause.stderr.trim() : ''
    const reason = codeOf(cause) === 'ENOENT' ? 'it is not on the PATH' : output.slice(0, 2000) || messageOf(cause)
    const advice = /command false/.test(output) ? ' Dependencies that come from git are not installed.' : ''
    const message = `${program} could not fetch the plugin, so nothing changed.${advice}\n${reason}`
    throw new DscodeError('PLUGIN_INSTALL', { message, cause })
  }
}
