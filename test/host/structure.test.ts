import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { withMap } from '../../scripts/structure/map.ts'
import { faultsIn } from '../../scripts/structure/rules.ts'
import { readSources } from '../../scripts/structure/sources.ts'
import { ROOT } from '../support/project.ts'

const sources = readSources(ROOT)
const page = readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8')
const adding = (file: string, text: string) => new Map(sources).set(file, `${sources.get(file) ?? ''}\n${text}\n`)

test('the source keeps every rule', () => {
  expect(faultsIn(sources)).toEqual([])
})

test('the map is up to date: npm run structure redraws it', () => {
  expect(page).toBe(withMap(page, sources))
  expect(withMap(page, adding('overlays/base.yml', '    - { id: extra, name: "dscode:extra" }'))).toContain('`extra`')
})

test.each([
  ['plugins/shell/x.ts', "import { Pipeline } from '../tools/pipeline.ts'", 'only types'],
  ['plugins/shell/x.ts', "import type {\n  Pipeline,\n} from '../tools/pipeline.ts'", 'only types'],
  ['plugins/shell/x.ts', "export { NAME } from '../tools/api.ts'", 'only types'],
  ['plugins/shell/x.ts', "const { run } = await import('../files/read.ts')", 'only types'],
  ['kit/x.ts', "import { NAME } from '../plugins/tools/api.ts'", 'only types'],
  ['plugins/agent/x.ts', "import type {} from '../goals/api.ts'", 'higher layer'],
  ['plugins/tools/index.ts', "  uses: ['goals'],", 'tools depends on goals'],
  ['plugins/store/index.ts', "  needs: [\n    'client',\n  ],", 'store depends on client'],
  ['plugins/shell/x.ts', "import '../../cli/parse.ts'", 'cli comes after plugins'],
  ['plugins/shell/x.ts', "import '../../launch/x.ts'", 'launch comes after plugins'],
  ['plugins/shell/api.ts', "import type { X } from '../../kit/x.ts'", 'kit comes after plugins/*/api.ts'],
  ['host/x.ts', "import type { Agent } from '../plugins/agent/api.ts'", 'comes after host'],
  ['lib/x.ts', "import type { Row } from '../host/compose.ts'", 'host comes after lib'],
  ['plugins/sessions/log.ts', "import type { X } from './index.ts'", 'Import cycle'],
  ['plugins/history/x.ts', "store.sql('DELETE FROM sessions')", 'SQL on sessions'],
  ['plugins/history/x.ts', 'store.sql(`SELECT 1 FROM history JOIN\n  events`)', 'SQL on events'],
  ['plugins/extra/index.ts', 'export default {}', 'extra must be in one layer'],
  ['overlays/exec.yml', '# Layer: Policy\n- { id: acp, name: "dscode:acp" }', 'acp must be in one layer'],
])('%s may not hold %j', (file, text, fault) => {
  expect(faultsIn(adding(file, text))).toContainEqual(expect.stringContaining(fault))
})
