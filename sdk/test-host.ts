import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { commandFile } from '../lib/package-root.ts'
import type { ExecRecord, ResultRecord, ToolResultRecord } from '../plugins/exec/api.ts'
import type { ChatRequest } from './chat-request.ts'
import { type ScriptStep, scriptedModel } from './scripted-model.ts'

export interface TestHostOptions {
  /** Each module is a file, given as a URL or as a path from the current folder. */
  plugins?: { module: string | URL; id?: string; config?: Record<string, unknown> }[]
  /** The workspace's files, by relative path. */
  files?: Record<string, string>
  env?: Record<string, string>
}

export interface TestRun {
  exitCode: number
  stderr: string
  records: ExecRecord[]
  toolResults: ToolResultRecord[]
  result: ResultRecord
  /** What the model was sent. */
  requests: ChatRequest[]
}

export interface TestHost {
  readonly workspace: string
  readonly home: string
  /** One turn of the real `dscode exec --trust --json`. Approvals are denied unless `args` has `--approve-all`. */
  exec(options: { prompt: string; script: ScriptStep | ScriptStep[]; args?: string[] }): Promise<TestRun>
  /** Removes the workspace and the home. */
  close(): Promise<void>
}

/** The real dscode in a temporary home and workspace, with only the model scripted. */
export async function testHost({ plugins = [], files = {}, env = {} }: TestHostOptions = {}): Promise<TestHost> {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'dscode-')))
  const [workspace, home, user] = [join(root, 'workspace'), join(root, 'home'), join(root, 'user')]
  for (const folder of [workspace, home, user]) await mkdir(folder)
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(workspace, path)), { recursive: true })
    await writeFile(join(workspace, path), content)
  }
  const insert = plugins.map(({ module, id, config }, index) => {
    const name = module instanceof URL ? fileURLToPath(module) : resolve(module)
    return { id: id ?? `plugin-${index + 1}`, name, config }
  })
  await writeFile(join(home, 'config.yml'), JSON.stringify([{ insert }]))
  const environment = { PATH: process.env.PATH, HOME: user, DSCODE_HOME: home, DEEPSEEK_API_KEY: 'sk-scripted', ...env }

  return {
    workspace,
    home,
    async exec({ prompt, script, args = [] }) {
      const model = await scriptedModel(script)
      try {
        const argv = ['exec', '--trust', '--json', ...args, '--', prompt]
        const run = await runDscode(argv, workspace, { ...environment, DEEPSEEK_BASE_URL: model.url })
        return { ...run, requests: model.requests }
      } finally {
        await model.close()
      }
    },
    close: () => rm(root, { recursive: true, force: true }),
  }
}

async function runDscode(argv: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<Omit<TestRun, 'requests'>> {
  const child = spawn(process.execPath, [commandFile, ...argv], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] })
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])
  const records: ExecRecord[] = stdout.split('\n').flatMap(line => (line ? [JSON.parse(line)] : []))
  const result = records.at(-1)
  if (result?.type !== 'result') throw new Error(`dscode ended without a result:\n${stderr}`)
  const toolResults = records.filter(record => record.type === 'tool_result')
  return { exitCode: child.exitCode ?? 1, stderr, records, toolResults, result }
}
