import { execFileSync } from 'node:child_process'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { bash, conversation, type Project, shell, treeAt } from '../rewind/support.ts'
import { cast, manage, spawn } from '../subagents/support.ts'
import { calls, project, type RunOptions, says } from '../support/project.ts'

/** A change of many files that is ready to be made, by `run`. */
export interface Ready {
  p: Project
  sessionId?: string
  run(options?: RunOptions): ReturnType<Project['run']>
}

const FILES = {
  'a.txt': 'a\n',
  'gone/b.txt': 'b\n',
  toFolder: 'file\n',
  'toFile/c.txt': 'c\n',
  big: 'old\n'.repeat(50_000),
}
const CHANGES =
  'echo A > a.txt; chmod +x a.txt; rm -r gone toFolder toFile; mkdir toFolder; echo in > toFolder/d; ln -s a.txt toFile; seq 40000 > big'

export const CHANGERS: Record<string, () => Promise<Ready>> = {
  async rewind() {
    const p = project(FILES)
    const { say, args, state } = conversation(p)
    await say('Change', bash(CHANGES))
    return { p, sessionId: state.id, run: options => p.run(args('/rewind 1 both --yes'), options) }
  },

  async apply() {
    const p = project(FILES)
    shell(p, 'git init -q; git add -A; git commit -qm First; echo uncommitted >> a.txt')
    const { say, args } = conversation(p)
    const parent = [{ calls: [spawn('maker', { worktree: true })] }, manage('wait', 'maker')]
    await say('Delegate', cast({ parent, maker: [calls('bash', { command: CHANGES })] }))
    return { p, run: options => p.run(args('/agents apply maker'), options) }
  },

  async patch() {
    const p = project({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'linked.txt': 'one\ntwo\n' })
    shell(p, 'ln linked.txt twin.txt')
    const lines = [
      '*** Update File: a.txt',
      '-a',
      '+A',
      '*** Delete File: b.txt',
      '*** Update File: linked.txt',
      '-one',
      '+1',
    ]
    const input = [
      '*** Begin Patch',
      ...lines,
      '*** Add File: new/c.txt',
      `+${'c'.repeat(200_000)}`,
      '*** End Patch',
    ].join('\n')
    return { p, run: options => p.turn([calls('apply_patch', { input }), says('Done.')], [], options) }
  },
}

/** Saves the workspace and the home. Returns the function that puts them back. */
export function checkpoint({ root }: Project) {
  const sh = (command: string) => execFileSync('sh', ['-ec', command], { cwd: root })
  sh('mkdir -p saved dscode-home; cp -a workspace dscode-home saved')
  return () => void sh('rm -rf workspace dscode-home; cp -a saved/workspace saved/dscode-home .')
}

export function faultAt(p: Project, kind: 'fail' | 'kill', call: number) {
  const struck = join(p.root, 'struck')
  rmSync(struck, { force: true })
  const env = {
    NODE_OPTIONS: `--require ${join(import.meta.dirname, 'fault.cjs')}`,
    FAULT: `${kind}:${call}`,
    FAULT_STRUCK: struck,
  }
  return { env, hasStruck: () => p.exists(struck) }
}

export const nextStart = (p: Project, options?: RunOptions) => p.turn([says('Hello.')], [], options)
export const journals = (p: Project) => readdirSync(join(p.home, 'unfinished'))
export const filesOf = (p: Project) => treeAt(p.cwd)
