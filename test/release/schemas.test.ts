import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { publishedSchemas } from '../../scripts/release/schemas.ts'
import { publicSurface } from '../../scripts/release/surface.ts'
import { calls, project, ROOT, says } from '../support/project.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')
const filesIn = (folder: string, ending: string) =>
  readdirSync(join(ROOT, folder), { recursive: true }).flatMap(name =>
    name.endsWith(ending) ? join(folder, name) : [],
  )

function checker(name: string, reviver?) {
  const ajv = new Ajv({ strict: false, validateFormats: false })
  const validate = ajv.compile(JSON.parse(read(`schemas/${name}.schema.json`), reviver))
  return value => (validate(value) ? [] : validate.errors)
}

test('schemas/ is what the code generates; if not, run "npm run schemas"', async () => {
  const saved = readdirSync(join(ROOT, 'schemas')).map(name => [name, JSON.parse(read(`schemas/${name}`))])
  expect(Object.fromEntries(saved)).toEqual(await publishedSchemas())
})

test('no export, command, flag, row or config key of a snapshot has gone', async () => {
  const promised = filesIn('test/release', 'surface.txt').flatMap(file => read(file).trim().split('\n'))
  const present = new Set(await publicSurface())
  expect(promised).toContain('command dscode exec --json')
  expect(promised.filter(line => !present.has(line))).toEqual([])
})

test('the overlay schema takes what dscode takes, and refuses what it refuses', () => {
  const problemsIn = checker('overlay')
  for (const file of [...filesIn('overlays', '.yml'), ...filesIn('examples', '.yml')]) {
    expect(problemsIn(parse(read(file))), file).toEqual([])
  }
  const good = ['', '[{id: shell, config: {timeoutSeconds: null}}]', '[{id: shell, name: ./mine.ts, config: {a: 1}}]']
  for (const text of good) expect(problemsIn(parse(text)), text).toEqual([])
  const bad = [
    '{id: shell}',
    '[{id: shell, disable: true}]',
    '[{id: shell, config: {timeout: 5}}]',
    '[{id: shell, config: {timeoutSeconds: long}}]',
    '[{insert: [{id: mine}]}]',
  ]
  for (const text of bad) expect(problemsIn(parse(text)), text).not.toEqual([])
})

test('the events schema describes every field of real output', async () => {
  const closed = (_, node) =>
    node?.type === 'object' && node.properties ? { ...node, additionalProperties: false } : node
  const problemsIn = checker('events', closed)
  const p = project()
  const complete = calls('update_goal', { status: 'complete', reason: 'Nothing is left.' })
  const script = [calls('write', { path: 'a', content: '' }), calls('write', { path: '../b', content: '' }), complete]
  const runs = [
    await p.run(['loop', '--json', '--trust', 'Work.'], { script: [...script, says('Done.')] }),
    await p.turn([says('Again.')], ['--continue', '--effort', 'low']),
    await p.turn([], ['--set', 'nothing.key=1']),
  ]
  const records = runs.flatMap(run => run.records)
  for (const record of records) expect(problemsIn(record), JSON.stringify(record)).toEqual([])
  const types = JSON.parse(read('schemas/events.schema.json')).oneOf.map(({ properties }) => properties.type.const)
  expect(new Set(records.map(({ type }) => type))).toEqual(new Set(types))
  expect(runs[0].result).toMatchObject({ goal: {}, denied: [{}], changedFiles: ['a'] })
  expect(problemsIn({ ...runs[0].result, reason: 'other' })).not.toEqual([])
})
