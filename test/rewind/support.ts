import { execFileSync } from 'node:child_process'
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { calls, type project, type RunOptions, says } from '../support/project.ts'

/** An overlay entry for tests of other things, which it spares a dozen runs of git in each turn that changes files. */
export const NO_SNAPSHOTS = { id: 'rewind', disabled: true }

/** The same as the user's config.yml, among the files of a project. */
export const WITHOUT_SNAPSHOTS = { '../dscode-home/config.yml': JSON.stringify([NO_SNAPSHOTS]) }

export type Project = ReturnType<typeof project>
export const bash = (command: string) => [calls('bash', { command }), says('Done.')]

/** One session, driven a run at a time. */
export function conversation(p: Project, flags: string[] = [], cwd = p.cwd) {
  const state = { id: '' }
  const args = (text: string) => {
    const resume = state.id ? ['--resume', state.id] : []
    return ['exec', '--json', '--trust', '--approve-all', ...flags, ...resume, text]
  }
  async function say(text: string, script: RunOptions['script'] = [says('Done.')]) {
    const run = await p.run(args(text), { script, cwd })
    state.id ||= run.result.sessionId
    return run
  }
  const changed = () => p.events(state.id).flatMap(({ type, data }) => (type === 'files.changed' ? [data.paths] : []))
  return { state, args, say, changed }
}

/** The contents of every object that the snapshots hold. */
export function storedText(p: Project) {
  const folder = join(p.home, 'snapshots')
  const repositories = readdirSync(folder).filter(name => name.endsWith('.git'))
  const dump = (name: string) =>
    execFileSync('git', ['--git-dir', join(folder, name), 'cat-file', '--batch', '--batch-all-objects'], {
      maxBuffer: 2 ** 28,
    })
  return repositories.map(dump).join('')
}

/** Every entry under a folder but `.git`, with its mode and bytes. */
export function treeAt(root: string, below = ''): Record<string, string> {
  const tree = {}
  for (const path of readdirSync(join(root, below))
    .filter(name => name !== '.git')
    .map(name => join(below, name))) {
    const [file, entry] = [join(root, path), lstatSync(join(root, path))]
    if (entry.isDirectory()) Object.assign(tree, { [path]: 'folder' }, treeAt(root, path))
    else
      tree[path] = entry.isSymbolicLink()
        ? `-> ${readlinkSync(file)}`
        : `${entry.mode.toString(8)} ${readFileSync(file, 'latin1')}`
  }
  return tree
}

export const shell = (p: Project, command: string) =>
  execFileSync('bash', ['-ec', command], { cwd: p.cwd, env: { ...p.env, ...AUTHOR }, encoding: 'utf8', stdio: 'pipe' })

const AUTHOR = { GIT_AUTHOR_NAME: 'T', GIT_COMMITTER_NAME: 'T', EMAIL: 't@example.com' }
