import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project, says } from '../support/project.ts'

const versions = readdirSync(import.meta.dirname).filter(name => /^\d+\.\d+\.\d+/.test(name))

/** Every row of every table, but for the count of migrations, which a later version raises. */
function contentsOf({ query }) {
  const tables = query("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'")
    .map(({ name }) => name)
    .filter(name => name !== 'migrations' && !name.startsWith('sqlite_'))
  return Object.fromEntries(tables.map(name => [name, query(`SELECT * FROM "${name}"`)]))
}

test.each(versions)('a database written by %s opens whole, and its session resumes', async version => {
  const saved = (name: string) => readFileSync(join(import.meta.dirname, version, name))
  const { answers, resume } = JSON.parse(saved('contents.json'))
  const p = project()
  p.write(join(p.home, 'state.sqlite3'), saved('state.sqlite3'))
  const before = contentsOf(p)

  for (const [question, answer] of Object.entries(answers)) {
    const { stdout, stderr } = await p.run([...question.split(' '), '--json'])
    expect(stderr, question).toBe('')
    expect(JSON.parse(stdout), question).toMatchObject(answer)
  }
  expect(contentsOf(p)).toMatchObject(before)

  const run = await p.turn([says('Resumed.')], ['--resume', resume.id, '--cwd', p.cwd])
  expect(run.result).toMatchObject({ reason: 'completed', sessionId: resume.id })
  // The system text may be a later version's.
  expect(run.model.requests[0].messages.slice(1, resume.messages.length)).toEqual(resume.messages.slice(1))
  expect((await p.run(['session', 'verify', resume.id])).code).toBe(0)
})
