import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../lib/package-root.ts'
import { connect } from '../../lib/sqlite.ts'
import type { ChatMessage } from '../../sdk/chat-request.ts'
import { calls, says } from '../../sdk/scripted-model.ts'
import { dscode, home, ROOT, UNATTENDED, write } from './fixture.ts'
import { EVENT_TYPES, TABLES, useFeatures } from './use-features.ts'

/** Uses the built command as a user would. Gives the session to resume, and the messages that it last sent. */
async function fillHome(): Promise<{ id: string; messages: ChatMessage[] }> {
  const { stdout, sent } = await dscode(
    ['exec', ...UNATTENDED, 'Tidy the notes — gründlich, 请.'],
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
  await dscode(['loop', ...UNATTENDED, 'Check the notes.'], [complete, says('Checked.')])
  await dscode(['memory', 'edit', 'style', '--scope', 'user', '--file', 'notes.txt'])
  await dscode(['skill', 'disable', 'skill-creator'])
  await dscode(['automation', 'create', 'weekly', '--workspace', '.', '--prompt', 'Tidy.', '--schedule', 'manual'])
  return { id, messages: sent }
}

/** Writes a database, and beside it what this version reads from it. */
export async function writeDatabase(folder: string): Promise<void> {
  mkdirSync(ROOT)
  try {
    write('notes.txt', 'Keep teh lines short.\n')
    write('AGENTS.md', 'Write plainly.\n')
    const resume = await fillHome()
    await useFeatures()
    checkFilled()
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

/** A use that stored nothing would leave a promise untested, and nobody would know. */
function checkFilled(): void {
  const database = connect(join(home, 'state.sqlite3'))
  const types = database.prepare('SELECT DISTINCT type FROM events').pluck().all()
  const missing = [
    ...TABLES.filter(table => !database.prepare(`SELECT 1 FROM ${table}`).get()),
    ...EVENT_TYPES.filter(type => !types.includes(type)),
  ]
  database.close()
  if (missing.length > 0) throw new Error(`The database holds nothing of: ${missing.join(', ')}.`)
}

function copyDatabase(file: string): void {
  rmSync(file, { force: true })
  const database = connect(join(home, 'state.sqlite3'))
  database.prepare('VACUUM INTO ?').run(file)
  database.close()
  if (readFileSync(file).includes(packageRoot)) throw new Error(`${file} holds the path of this checkout.`)
}
