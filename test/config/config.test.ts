import { lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { OverlayDocument } from '../../plugins/config/document.ts'
import plugin from '../../plugins/config/index.ts'
import { parseKey } from '../../plugins/config/key.ts'
import { project, says, temporaryFolder } from '../support/project.ts'

function edited(text, path, value) {
  const document = new OverlayDocument(text)
  document.set('a', ['config', ...path], value)
  return document.toString()
}

test('an edit keeps comments, line ends and other keys', () => {
  const text = '# top\r\n- id: a # mine\r\n  config:\r\n    # why\r\n    x: 1 # one\r\n    y: 2\r\n'
  expect(edited(text, ['x'], 5)).toBe(text.replace('x: 1', 'x: 5'))
  for (const empty of ['', '# only\n', '[]\n', '---\n']) {
    expect(parse(edited(empty, ['x'], 1))).toEqual([{ id: 'a', config: { x: 1 } }])
  }
  expect(edited('# only\n', ['x'], 1)).toContain('# only')
  expect(edited('# top\n- id: a\n  config: {x: 1}\n- id: b\n', ['x'], undefined)).toBe('# top\n- id: b\n')
  expect(parse(edited('- id: a\n  config:\n', ['x'], 1))).toEqual([{ id: 'a', config: { x: 1 } }])
})

test('a key that several entries set ends up in one, and a shared value is not touched', () => {
  const twice = '- id: a\n  config: {x: 1}\n- id: a\n  config: {x: 2, y: 3}\n'
  expect(parse(edited(twice, ['x'], undefined))).toEqual([{ id: 'a', config: { y: 3 } }])
  expect(() => edited('- id: a\n  config: &c {x: 1}\n- id: b\n  config: *c\n', ['x'], 2)).toThrow('anchor')
  expect(parseKey('models.m."gpt-4.1".images').path).toEqual(['m', 'gpt-4.1', 'images'])
})

test('changes made at once all reach a linked file, and a row can be removed', async () => {
  const home = temporaryFolder()
  const rows = ['a', 'b', 'c'].map(id => ({ id, name: `./${id}.mjs` }))
  writeFileSync(join(home, 'real.yml'), JSON.stringify([{ insert: rows }]))
  symlinkSync('real.yml', join(home, 'config.yml'))
  const { config } = await plugin.setup({ host: { home } })
  await Promise.all(rows.map(({ id }) => config.set({ row: id, path: ['any'], value: 1 })))
  await config.removeRow({ id: 'c' })
  const insert = rows.slice(0, 2).map(row => ({ ...row, config: { any: 1 } }))
  expect(parse(readFileSync(config.file, 'utf8'))).toEqual([{ insert }])
  expect(lstatSync(config.file).isSymbolicLink()).toBe(true)
})

test('config set is checked by the schema, and reaches the next session', async () => {
  const p = project()
  const config = (...args) => p.run(['config', ...args])
  const saved = await Promise.all([config('set', 'models.effort', 'max'), config('set', 'model', 'deepseek-v4-pro')])
  expect(saved.map(run => run.stderr)).toEqual(['', ''])
  const before = readFileSync(join(p.home, 'config.yml'), 'utf8')
  expect((await config('set', 'models.effort', 'hard')).stderr).toMatch(/effort: .*"ultra"/)
  expect((await config('set', 'models.efort', 'max')).stderr).toContain('efort: unknown key')
  expect((await config('set', 'nope.key', '1')).stderr).toContain('No row has the id "nope"')
  expect(readFileSync(join(p.home, 'config.yml'), 'utf8')).toBe(before)
  expect((await p.turn([says('A')])).model.requests[0]).toMatchObject({
    model: 'deepseek-v4-pro',
    reasoning_effort: 'max',
  })
  await config('unset', 'models.effort')
  const { value } = JSON.parse((await config('get', 'models', '--json')).stdout)
  expect([value.model, value.effort, value.retries]).toEqual(['deepseek-v4-pro', undefined, 5])
})
