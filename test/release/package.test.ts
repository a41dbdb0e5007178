import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { ROOT } from '../support/project.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')

test('every dependency is used', () => {
  const sources = ['bin', 'cli', 'host', 'lib', 'plugins', 'rows', 'scripts', 'sdk', 'test']
    .flatMap(folder => readdirSync(join(ROOT, folder), { recursive: true }).map(name => join(folder, name)))
    .filter(file => /\.(tsx?|[cm]js)$/.test(file))
    .map(read)
    .join('\n')
  const tools = ['@biomejs/biome', 'typescript', '@types/node']
  const unused = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
    .filter(name => !tools.includes(name))
    .filter(name => !new RegExp(`('|node_modules/)${name.replace('@types/', '')}['/]`).test(sources))
  expect(unused).toEqual([])
})

test('the lock file matches package.json, and names no registry', () => {
  const { packages } = JSON.parse(read('package-lock.json'))
  const { dependencies, devDependencies } = manifest
  expect([packages[''].dependencies, packages[''].devDependencies]).toEqual([dependencies, devDependencies])
  expect(Object.keys(packages).filter(path => packages[path].resolved)).toEqual([])
})
