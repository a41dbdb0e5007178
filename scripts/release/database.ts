import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { commandFile, packageRoot } from '../../lib/package-root.ts'
import { connect } from '../../lib/sqlite.ts'
import type { ChatMessage } from '../../sdk/chat-request.ts'
import { calls, type ScriptStep, says, scriptedModel } from '../../sdk/scripted-model.ts'

/** The log holds paths under its hash chain, so they must be ones that say nothing of whoever ran this. */
const ROOT = '/tmp/dscode-fixture'
const [workspace, home] = [join(ROOT, 'workspace'), join(ROOT, 'home')]

async function dscode(args: string[], script: ScriptStep[] = []): Promise<{ stdout: string; sent: ChatMessage[] }> {
  const model = await scriptedModel(script)
  const env = { PATH: process.env.PATH, HOME: ROOT, DSCODE_HOME: home, DEEPSEEK_API_KEY: 'sk-scripted' }
  const options = { cwd: workspace, env: { ...env, DEEPSEEK_BASE_URL: model.url } }
  try {
    const running = promisify(execFile)(process.execPath, [commandFile, ...args], options)
    running.child.stdin?.end()
    return { stdout: (await running).stdout, sent: model.requests.at(-1)?.messages ?? [] }
  } finally {
    await model.close()
  }
}

/** Uses the built command as a user would. Gives the session to resume, and the messages that it last sent. */
async function fillHome(): Promise<{ id: string; messages: ChatMessage[] }> {
  const unattended = ['--json', '--trust', '--approve-all']
  const { stdout, sent } = await dscode(
    ['exec', ...unattended, 'Tidy the notes — gründlich, 请.'],
    [
      { reasoning: 'Read them first.', ...calls('read', { path: 'notes.txt' }) },
      calls('edit', { path: 'notes.txt', old_string: 'teh', new_string: 'the' }),
      calls('bash', { command: 'cat notes.txt' }),
      says('Tidied.'),
    ],
  )
  const { sessionId: id } = JSON.parse(stdout.split('\n')[0] ?? '')
  await dscode(['session', 'rename', id, 'Tidy the notes'])
  await dscode(['session', 'archive', (await dscode(['session', 'fork', id])).stdout.trim()])
  const complete = calls('update_goal', { status: 'complete', reason: 'Nothing is left.' })
  await dscode(['loop', ...unattended, 'Check the notes.'], [complete, says('Checked.')])
  await dscode(['memory', 'edit', 'style', '--scope', 'user', '--file', 'notes.txt'])
  await dscode(['skill', 'disable', 'skill-creator'])
  await dscode(['automation', 'create', 'weekly', '--workspace', '.', '--prompt', 'Tidy.', '--schedule', 'manual'])
  return { id, messages: sent }
}

/** Writes a database, and beside it what this version reads from it. */
export async function writeDatabase(folder: string): Promise<void> {
  mkdirSync(ROOT)
  try {
    mkdirSync(workspace)
    writeFileSync(join(workspace, 'notes.txt'), 'Keep teh lines short.\n')
    writeFileSync(join(workspace, 'AGENTS.md'), 'Write plainly.\n')
    const resume = await fillHome()
    const questions = ['session list --all', 'memory show style', 'automation list', 'trust list']
    const answers: Record<string, unknown> = {}
    for (const question of questions) {
      answers[question] = JSON.parse((await dscode([...question.split(' '), '--json'])).stdout)
    }
    copyDatabase(join(folder, 'state.sqlite3'))
    writeFileSync(join(folder, 'contents.json'), JSON.stringify({ answers, resume }))
  } finally {
    rmSync(ROOT, { recursive: true })
  }
}

function copyDatabase(file: string): void {
  rmSync(file, { force: true })
  const database = connect(join(home, 'state.sqlite3'))
  database.prepare('VACUUM INTO ?').run(file)
  database.close()
  if (readFileSync(file).includes(packageRoot)) throw new Error(`${file} holds the path of this checkout.`)
}
