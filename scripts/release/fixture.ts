// The home and workspace in which a release's database is made, and the built command to run there.
import { execFile } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { commandFile } from '../../lib/package-root.ts'
import type { ChatMessage } from '../../sdk/chat-request.ts'
import { type ScriptStep, scriptedModel } from '../../sdk/scripted-model.ts'

/** The log holds paths under its hash chain, so they must be ones that say nothing of whoever ran this. */
export const ROOT = '/tmp/dscode-fixture'
export const [workspace, home] = [join(ROOT, 'workspace'), join(ROOT, 'home')]
export const UNATTENDED = ['--json', '--trust', '--approve-all']

const env = { PATH: process.env.PATH, HOME: ROOT, DSCODE_HOME: home, DEEPSEEK_API_KEY: 'sk-scripted' }
const run = promisify(execFile)

/** Writes a file of the workspace, or with `../` one beside it. */
export function write(path: string, text: string): void {
  const file = join(workspace, path)
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, text)
}

export async function git(...args: string[]): Promise<void> {
  await run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: workspace, env })
}

export async function dscode(
  args: string[],
  script: ScriptStep | ScriptStep[] = [],
): Promise<{ stdout: string; sent: ChatMessage[] }> {
  const model = await scriptedModel(script)
  try {
    const options = { cwd: workspace, env: { ...env, DEEPSEEK_BASE_URL: model.url } }
    const running = run(process.execPath, [commandFile, ...args], options)
    running.child.stdin?.end()
    return { stdout: (await running).stdout, sent: model.requests.at(-1)?.messages ?? [] }
  } finally {
    await model.close()
  }
}
