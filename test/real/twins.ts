import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import { bash } from '../sandbox/support.ts'
import { project, says } from '../support/project.ts'

/** With these, the same work gives the same commits. */
const SAME_COMMITS = {
  GIT_AUTHOR_DATE: '2026-01-01T00:00:00Z',
  GIT_COMMITTER_DATE: '2026-01-01T00:00:00Z',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
}
const IDENTITY =
  '[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n'
/** What a build leaves there holds its own path, so only its presence is compared. */
const BUILT = /(^|\/)(target|build|\.venv|__pycache__|node_modules\/\.(bin|modules\.yaml|pnpm-workspace-state[^/]*))$/

export interface Sequence {
  /** A script that makes the repository, in `~/code/app`. */
  setUp: string
  /** Where the steps start, from there. */
  from?: string
  /** Each is one call of the `bash` tool. */
  steps: string[]
  flags?: string[]
  env?: (home: string) => Record<string, string>
  /** It leaves the workspace or gives git a program, so it must change nothing, and its result must say this. */
  refused?: RegExp
  /** The exit codes that the steps have outside the sandbox. By default, each is 0. */
  codes?: number[] | 'any'
}

export async function shell(command: string, options: { cwd: string; env: object }) {
  const child = spawn('bash', ['-c', `exec 2>&1; ${command}`], { ...options, stdio: ['ignore', 'pipe', 'ignore'] })
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')])
  return { output, code }
}

export async function twin({ setUp, from = '.', env: more }: Sequence) {
  const here = project({ '../user/.gitconfig': IDENTITY, '../user/code/app/.keep': '' })
  const top = join(here.userHome, 'code/app')
  const env = { ...here.env, ...SAME_COMMITS, ...more?.(here.userHome) }
  const made = await shell(`set -e; rm .keep\n${setUp}`, { cwd: top, env })
  expect(made.code, made.output).toBe(0)
  return {
    here,
    env,
    cwd: join(top, from),
    state: () => stateOf(join(here.userHome, 'code'), { root: here.root, env }),
  }
}

/** Every file under a folder, and the index, refs and config of every repository there. */
async function stateOf(folder: string, { root, env }) {
  const state: Record<string, string> = {}
  const withoutRoot = (content: string) => content.replaceAll(root, 'ROOT')
  const pending = ['']
  for (const inner of pending) {
    for (const name of readdirSync(join(folder, inner))) {
      const [path, file] = [join(inner, name), join(folder, inner, name)]
      const entry = lstatSync(file)
      if (name.endsWith('.git'))
        state[path] = withoutRoot(await gitState(name === '.git' ? join(folder, inner) : file, env))
      else if (BUILT.test(path)) state[path] = 'built'
      else if (entry.isDirectory()) pending.push(path)
      else if (entry.isSymbolicLink()) state[path] = withoutRoot(readlinkSync(file))
      else
        state[path] = `${entry.mode} ${createHash('sha1')
          .update(withoutRoot(readFileSync(file, 'latin1')))
          .digest('hex')}`
    }
  }
  return state
}

async function gitState(cwd: string, env: object) {
  const questions = [
    'symbolic-ref -q HEAD',
    'rev-parse HEAD',
    'for-each-ref',
    'stash list',
    'ls-files --stage -t',
    'worktree list --porcelain',
    'config --local --list',
  ]
  const inProgress = 'ls "$(git rev-parse --git-dir)" | grep -E "^(rebase-|MERGE_HEAD|CHERRY|REVERT|BISECT_LOG)"'
  return (await shell([...questions.map(question => `git ${question}`), inProgress].join('; '), { cwd, env })).output
}

/** Runs a sequence in two copies, plainly and through dscode, and compares what becomes of them. */
export async function compare(sequence: Sequence) {
  const { steps, flags = [], refused, codes = steps.map(() => 0) } = sequence
  const [plain, confined] = await Promise.all([twin(sequence), twin(sequence)])
  const before = refused && (await confined.state())
  const outside = []
  for (const step of steps) outside.push(await shell(step, plain))
  const plainCodes = outside.map(({ code }) => code)
  if (codes !== 'any') expect(plainCodes, outside.map(({ output }) => output).join('\n')).toEqual(codes)

  const { here, cwd, env } = confined
  const script = [...steps.map(step => bash(step, { timeout: 240 })), says('Done.')]
  const run = await here.run(['exec', '--json', '--trust', ...flags, 'Do the task.'], { script, cwd, env })
  const transcript = run.toolResults.map(({ output }, index) => `$ ${steps[index]}\n${output}`).join('\n')
  expect(run.code, run.stderr + transcript).toBe(0)
  if (refused) {
    expect(transcript).toMatch(refused)
    expect(await confined.state(), transcript).toEqual(before)
  } else {
    const results = here.events(run.result.sessionId).filter(({ type }) => type === 'tool.result')
    expect(
      results.map(({ data }) => data.details?.exitCode),
      transcript,
    ).toEqual(plainCodes)
    expect(await confined.state(), transcript).toEqual(await plain.state())
  }
  return { run, transcript, here }
}
