import { symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, test } from 'vitest'
import { REAL_TOOLS } from '../../scripts/real-tools.ts'
import { bash, requireSandbox, unattended } from '../sandbox/support.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, ROOT } from '../support/project.ts'
import { edit, errorsIn, withLsp } from './support.ts'

// In each `main`, line 3 has an old error, and line 4 calls `twice(1)` of `lib`.
const TYPESCRIPT = {
  main: 'main.ts',
  lib: 'lib.ts',
  files: {
    'tsconfig.json': '{ "compilerOptions": { "strict": true, "types": [], "lib": ["es5"] } }',
    'lib.ts': 'export function twice(n: number) { return n * 2 }\n',
    'main.ts': "import { twice } from './lib'\n\nexport const old = missing\nexport const two = twice(1)\n",
  },
  warning: 'const unused = 1',
  created: ['made.ts', 'export const made = 1', "import { made } from './made'; made"],
}
const CASES = {
  typescript: { ...TYPESCRIPT, bin: join(ROOT, 'node_modules/.bin'), program: 'tsc' },
  'typescript-language-server': {
    ...TYPESCRIPT,
    bin: join(REAL_TOOLS.typescriptServer, 'node_modules/.bin'),
    program: 'typescript-language-server',
  },
  pyright: {
    bin: join(REAL_TOOLS.pyright, 'node_modules/.bin'),
    program: 'pyright',
    main: 'main.py',
    lib: 'lib.py',
    files: {
      'lib.py': 'def twice(n: int): return n * 2\n',
      'main.py': 'from lib import twice\n\nold = missing\ntwo = twice(1)\n',
    },
    warning: '1 == 2',
    created: ['made.py', 'made = 1', 'from made import made'],
  },
  gopls: {
    bin: join(REAL_TOOLS.gopls, 'bin'),
    program: 'gopls',
    main: 'main.go',
    lib: 'lib.go',
    files: {
      'go.mod': 'module example.com/app\n\ngo 1.19\n',
      'lib.go': 'package app; func twice(n int) int { return n * 2 }\n',
      'main.go': 'package app\n\nvar old = missing\nvar two = twice(1)\n',
    },
    warning: 'func same(a int) { a = a }',
    created: ['made.go', 'package app; var made = 1', 'var _ = made'],
  },
  clangd: {
    bin: '/usr/bin',
    program: 'clangd',
    main: 'main.c',
    lib: 'lib.h',
    files: {
      'lib.h': 'int twice(int n);\n',
      'main.c': '#include "lib.h"\n\nint old = missing;\nint two(void) { return twice(1); }\n',
    },
    warning: 'int zero(void) { return 1 / 0; }',
    created: ['made.h', 'int made;', '#include "made.h"'],
  },
}

test.for(Object.keys(CASES))('%s gives just the errors that each change adds', async (id, context) => {
  const { bin, program, main, lib, files, warning, created } = CASES[id]
  requireSandbox(context)
  requireProgram(context, join(bin, program), [id === 'gopls' ? 'version' : '--version'])
  const servers = Object.fromEntries(Object.keys(CASES).map(other => [other, { disabled: other !== id }]))
  const p = withLsp(files, { servers, waitSeconds: 60 })
  const [made, madeText, useOfMade] = created
  const steps = [
    ['an old error that moved', edit(main, '\n\n', '\n\n\n'), []],
    ['a new error', edit(main, 'twice(1)', 'twice(1, 2)'), [`${main}:5`]],
    ['its repair', edit(main, 'twice(1, 2)', 'twice(1)'), []],
    ['a syntax error, told once', edit(main, 'twice(1)', 'twice(1))'), [`${main}:5`]],
    ['its repair, which may bring back the old error', edit(main, 'twice(1))', 'twice(1)'), []],
    ['a warning', edit(main, '\n\n\n', `\n\n${warning}\n`), []],
    ["a command's error", bash(`sed -i 's/twice(1)/twice(1, 2)/' ${main}`), [`${main}:5`]],
    ['an edit after it', edit(main, warning, ''), []],
    [
      'a command that makes it right elsewhere',
      bash(`sed -i -E 's/\\((.*n[^)]*)\\)( |:|;)/(\\1, \\1)\\2/; s/\\bn\\b/m/' ${lib}`),
      [],
    ],
    ['what only the new text forbids', edit(main, 'twice(1, 2)', 'twice(1)'), [`${main}:5`]],
    ['what only the new text allows', edit(main, 'twice(1)', 'twice(1, 2)'), []],
    ['a command that makes a file', bash(`echo '${madeText}' > ${made}`), []],
    ['a use of that file', edit(main, '\n\n\n', `\n${useOfMade}\n\n`), []],
    [
      'an edit that breaks another file',
      edit(lib, 'twice(', id === 'clangd' ? 'twice(int k, ' : 'twice(k, '),
      [`${main}:5`],
    ],
    ['a command that deletes a file', bash(`rm ${made}`), [`${main}:2`]],
  ]
  const lookUps = ['definition', 'references'].map(action => calls('lsp', { action, symbol: 'twice' }))
  const env = { PATH: [bin, process.env.PATH].join(delimiter) }
  const { outputs, notices, run } = await unattended(p, [...steps.map(([, step]) => step), ...lookUps], [], { env })
  expect(notices).toBe('')
  for (const [index, [what, , expected]] of steps.entries()) {
    const lines = [...new Set(errorsIn(outputs[index]))].filter(place => place.startsWith(main))
    expect.soft(lines, `${what}: ${outputs[index]}`).toEqual(expected)
    expect.soft(run.toolResults[index].ok, outputs[index]).toBe(true)
  }
  expect(outputs.at(-2)).toMatch(new RegExp(`^Defined at ${lib}:1:\\d+: .*twice[^\n]*$`))
  expect(errorsIn(outputs.at(-1))).toContain(`${main}:5`)
  expect(new Set(run.model.requests.map(({ tools }) => JSON.stringify(tools))).size).toBe(1)
})

test("a project's own TypeScript is found, a syntax error is told once, and denied files stay unseen", async context => {
  requireSandbox(context)
  const p = withLsp(
    { ...TYPESCRIPT.files, 'secret.ts': "import { twice } from './lib'\ntwice(42)\n", 'node_modules/.bin/x': '' },
    { waitSeconds: 60 },
  )
  symlinkSync(join(ROOT, 'node_modules/.bin/tsc'), join(p.cwd, 'node_modules/.bin/tsc'))
  const install = `mkdir -p node_modules/pkg && echo 'export declare const a: 1' > node_modules/pkg/index.d.ts`
  const steps = [
    edit('main.ts', '\n\n', "\nimport 'pkg'; import { a } from 'pkg'\n"),
    bash(install),
    edit('lib.ts', 'export', "import { a } from 'pkg'\nexport"),
    edit('main.ts', 'twice(1)', 'twice(nothing +)'),
    edit('main.ts', ' +)', ')'),
    calls('lsp', { action: 'references', symbol: 'twice', path: 'lib.ts' }),
  ]
  const { outputs } = await unattended(p, steps, ['--add-dir', join(ROOT, 'node_modules'), '--deny', 'read(secret.ts)'])
  expect(outputs[0]).toContain("Cannot find module 'pkg'")
  expect(outputs[2]).toBe('Edited lib.ts.')
  expect(errorsIn(outputs[3])).toEqual(['main.ts:4'])
  expect(outputs[4]).toContain("Cannot find name 'nothing'")
  expect(outputs[5]).toContain('main.ts:4')
  expect(outputs[5]).not.toContain('secret')
})
