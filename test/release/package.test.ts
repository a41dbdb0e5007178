import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import tsconfig from '../../tsconfig.json' with { type: 'json' }
import { ROOT } from '../support/project.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')

test('every dependency is used', () => {
  const sources = ['bin', 'test', ...tsconfig.include]
    .filter(folder => existsSync(join(ROOT, folder)))
    .flatMap(folder => readdirSync(join(ROOT, folder), { recursive: true }).map(name => join(folder, name)))
    .filter(file => /\.(tsx?|[cm]js)$/.test(file))
    .map(read)
    .join('\n')
  const tools = ['@biomejs/biome', 'typescript', '@types/node']
  const unused = Object.keys({
    ...manifest.dependencies,
    ...manifest.optionalDependencies,
    ...manifest.devDependencies,
  })
    .filter(name => !tools.includes(name))
    .filter(name => !new RegExp(`('|node_modules/)${name.replace('@types/', '')}['/]`).test(sources))
  expect(unused).toEqual([])
})

test('the lock file matches package.json, and names no registry', () => {
  const { packages } = JSON.parse(read('package-lock.json'))
  for (const kind of ['dependencies', 'optionalDependencies', 'devDependencies']) {
    expect(packages[''][kind]).toEqual(manifest[kind])
  }
  expect(Object.keys(packages).filter(path => packages[path].resolved)).toEqual([])
})

test('no link in a shipped page leads to a file that is not shipped', () => {
  const listing = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
    cwd: ROOT,
    encoding: 'utf8',
  })
  const shipped = Object.values(JSON.parse(listing))[0].files.map(({ path }) => path)
  const links = []
  for (const page of shipped.filter(path => path.endsWith('.md') && !path.startsWith('node_modules/'))) {
    marked.walkTokens(marked.lexer(read(page)), ({ href }) => {
      if (href && !/^(#|\w+:)/.test(href)) links.push({ page, target: join(dirname(page), href.split('#')[0]) })
    })
  }
  expect(links).toContainEqual({ page: 'README.md', target: 'docs/tui.png' })
  expect(links.filter(({ target }) => !shipped.some(path => `${path}/`.startsWith(join(target, '/'))))).toEqual([])
})

test("the notices have the text of each bundled library's licence", () => {
  const notices = read('dist/THIRD-PARTY-LICENSES.txt')
    .split(/\n\n={80}\n\n/)
    .slice(1)
  const names = notices.map(notice => notice.split(' ')[0])
  expect(names).toEqual(expect.arrayContaining(['yargs', 'openai', 'pino', 'preact', '@earendil-works/pi-tui']))
  const withoutTerms = notices.filter(notice => !/\bAS[ -]IS\b/i.test(notice))
  expect(withoutTerms.map(notice => notice.split('\n')[0])).toEqual([])
})
