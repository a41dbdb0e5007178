import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { project, ROOT, says } from '../support/project.ts'

/** Each may import from those before it. */
const FOLDERS = ['lib', 'host', 'rows', 'plugins', 'cli', 'sdk', 'scripts', 'test']
const IMPORT = /^(?:import|export) (type )?(?:[^'=;]*? from )?'(\.[^']+)'|\bimport\('(\.[^']+)'\)/gm

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')

/** The plugins of each layer, lowest first, from the table in the docs. */
const layers = new Map(
  [...read('docs/architecture.md').matchAll(/^\| (State|Agent|Policy|Abilities|Front ends) \|(.*)/gm)].map(
    ([, name, cell]) => [name, [...cell.matchAll(/`(\w+)`/g)].map(([, id]) => id)],
  ),
)
const layerOf = (plugin: string) => [...layers.values()].findIndex(ids => ids.includes(plugin))

function faultsIn(file: string, source: string) {
  return [...source.matchAll(IMPORT)].flatMap(([, typesOnly, path, lazyPath]) => {
    const target = join(dirname(file), path ?? lazyPath)
    const fault = faultOf(file, target, Boolean(typesOnly) && target.endsWith('/api.ts'))
    return fault ? `${file} imports ${target}: ${fault}` : []
  })
}

function faultOf(file: string, target: string, isApiTypes: boolean) {
  const [[folder, plugin], [targetFolder, targetPlugin]] = [file.split('/'), target.split('/')]
  if (folder === 'plugins' && targetFolder === 'plugins' && plugin !== targetPlugin) {
    if (!isApiTypes) return "a plugin takes only types from another's api.ts"
    return layerOf(targetPlugin) > layerOf(plugin) ? 'that is a higher layer' : undefined
  }
  // Shared helpers and commands are written against those types. The Host knows none of them.
  if (isApiTypes && (folder === 'lib' || folder === 'plugins')) return undefined
  return FOLDERS.indexOf(targetFolder) > FOLDERS.indexOf(folder) ? 'that is a higher layer' : undefined
}

test('every plugin is in one layer', () => {
  expect([...layers.values()].flat().sort()).toEqual(readdirSync(join(ROOT, 'plugins')).sort())
})

test("no plugin imports another's internals, and no lower layer a higher one", () => {
  const files = FOLDERS.slice(0, FOLDERS.indexOf('scripts'))
    .flatMap(folder => readdirSync(join(ROOT, folder), { recursive: true }).map(name => join(folder, name)))
    .filter(file => /\.tsx?$/.test(file))
  expect(files.flatMap(file => faultsIn(file, read(file)))).toEqual([])
})

test.each([
  ['plugins/shell/x.ts', "import { Pipeline } from '../tools/pipeline.ts'"],
  ['plugins/shell/x.ts', "import type {\n  Parts,\n} from '../tools/parts.ts'"],
  ['plugins/shell/x.ts', "export { NAME } from '../tools/api.ts'"],
  ['plugins/shell/x.ts', "const { run } = await import('../files/read.ts')"],
  ['plugins/shell/x.ts', "import '../../cli/parse.ts'"],
  ['plugins/agent/x.ts', "import type {} from '../goals/api.ts'"],
  ['host/x.ts', "import type { Agent } from '../plugins/agent/api.ts'"],
  ['lib/x.ts', "import { compose } from '../host/compose.ts'"],
])('%s may not hold %j', (file, source) => {
  expect(faultsIn(file, source)).toHaveLength(1)
})

test('no plugin needs or uses the service of a higher layer', () => {
  const upward = [...layers.values()]
    .flat()
    .filter(plugin => readdirSync(join(ROOT, 'plugins', plugin)).includes('index.ts'))
    .flatMap(plugin =>
      [...read(`plugins/${plugin}/index.ts`).matchAll(/^ {2}(?:needs|uses): \[([^\]]*)/gm)]
        .flatMap(([, list]) => list.match(/\w+/g) ?? [])
        .filter(service => layerOf(service) > layerOf(plugin))
        .map(service => `${plugin} -> ${service}`),
    )
  expect(upward).toEqual([])
})

test('a turn runs with each ability disabled in turn, and no tool depends on two of them', async () => {
  const p = project()
  async function toolsWithout(ids: string[]) {
    const run = await p.turn([says('Fine.')], p.patch(ids.map(id => ({ id, disabled: true }))))
    expect([run.code, run.notices, run.result.text], `${ids}: ${run.stderr}`).toEqual([0, [], 'Fine.'])
    return (run.model.requests[0].tools ?? []).map(tool => tool.function.name)
  }
  const all = await toolsWithout([])
  const lost = []
  for (const id of layers.get('Abilities')) {
    const left = await toolsWithout([id])
    lost.push(...all.filter(name => !left.includes(name)))
  }
  expect(lost.sort()).toEqual(all.sort())
})
