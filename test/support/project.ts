import { execFileSync, spawn } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { onTestFinished } from 'vitest'
import { connect } from '../../lib/sqlite.ts'
import { type ScriptStep, scriptedModel } from '../../sdk/scripted-model.ts'

export { calls, says } from '../../sdk/scripted-model.ts'

export const ROOT = resolve(import.meta.dirname, '../..')
export const BIN = join(ROOT, 'bin/dscode.cjs')
export const API_KEY = 'sk-test-0123456789abcdef'

export interface RunOptions {
  script?: ScriptStep | ScriptStep[]
  /** Undefined removes a variable. */
  env?: Record<string, string | undefined>
  cwd?: string
  /** Written to stdin, which is then closed. Null leaves the pipe open. By default there is no stdin. */
  stdin?: string | Buffer | null
  /** Run first by a shell that then becomes the command, such as `exec >/dev/full`. */
  before?: string
}

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dscode-test-')))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}

export async function startModel(script: ScriptStep | ScriptStep[]) {
  const model = await scriptedModel(script)
  onTestFinished(() => model.close())
  return model
}

/** A workspace, a user's home and a dscode home, all temporary, and the built command to run in them. */
export function project(files: Record<string, string | Buffer> = {}) {
  const root = temporaryFolder()
  const [cwd, userHome, home] = [join(root, 'workspace'), join(root, 'user'), join(root, 'dscode-home')]
  for (const folder of [cwd, userHome]) mkdirSync(folder)
  const env = { PATH: process.env.PATH, HOME: userHome, DSCODE_HOME: home, DEEPSEEK_API_KEY: API_KEY, LANG: 'C.UTF-8' }

  /** Relative paths start at the workspace. Returns the absolute path. */
  function write(path: string, content: string | Buffer) {
    const file = resolve(cwd, path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
    return file
  }

  async function start(args: string[], options: RunOptions = {}) {
    const model = await startModel(options.script ?? [])
    const shell = options.before ? ['sh', '-c', `${options.before}; exec "$@"`, 'sh'] : []
    const [program, ...rest] = [...shell, process.execPath, BIN, ...args]
    const child = spawn(program, rest, {
      cwd: options.cwd ?? cwd,
      env: { ...env, DEEPSEEK_BASE_URL: model.url, ...options.env },
      stdio: [options.stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    })
    onTestFinished(() => void child.kill('SIGKILL'))
    child.stdin?.on('error', () => {})
    if (options.stdin != null) child.stdin?.end(options.stdin)
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.setEncoding('utf8').on('data', text => {
        output[name] += text
      })
    }
    const finished = new Promise<number | null>(done => child.on('close', done)).then(code => ({
      code,
      ...output,
      model,
      /** Under --json. */
      get records() {
        return output.stdout
          .split('\n')
          .filter(Boolean)
          .map(line => JSON.parse(line))
      },
      get result() {
        return this.records.at(-1)
      },
      get toolResults() {
        return this.records.filter(record => record.type === 'tool_result')
      },
      get notices() {
        return this.records.filter(record => record.type === 'notice').map(record => record.text)
      },
    }))
    return { child, model, output, finished }
  }

  const run = async (args: string[], options?: RunOptions) => (await start(args, options)).finished

  function query(sql: string, ...parameters: unknown[]) {
    const database = connect(join(home, 'state.sqlite3'), { fileMustExist: true })
    try {
      const statement = database.prepare(sql)
      if (statement.reader) return statement.all(...parameters)
      statement.run(...parameters)
      return []
    } finally {
      database.close()
    }
  }

  for (const [path, content] of Object.entries(files)) write(path, content)
  return {
    root,
    cwd,
    userHome,
    home,
    env,
    write,
    read: (path: string) => readFileSync(resolve(cwd, path), 'utf8'),
    bytes: (path: string) => readFileSync(resolve(cwd, path)),
    exists: (path: string) => existsSync(resolve(cwd, path)),
    /** Writes an overlay outside the workspace, and returns the flags that apply it. */
    patch: (entries: unknown[], name = 'patch.json') => ['--patch', write(`../${name}`, JSON.stringify(entries))],
    /** Writes a plugin outside the workspace, and returns the flags that load it. */
    plugin(id: string, source: string, row = {}) {
      return this.patch([{ insert: [{ id, name: write(`../${id}.mjs`, source), ...row }] }], `${id}.json`)
    },
    git: (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd,
        env,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    start,
    run,
    /** One trusted `exec --json` turn with every approval given. */
    turn: (script: RunOptions['script'], args: string[] = [], options: RunOptions = {}) =>
      run(['exec', '--json', '--trust', '--approve-all', ...args, 'Do the task.'], { script, ...options }),
    query,
    events: (sessionId: string) =>
      query('SELECT * FROM events WHERE session_id = ? ORDER BY seq', sessionId).map(row => ({
        ...row,
        data: JSON.parse(row.data),
      })),
  }
}
