// One of Aider's polyglot exercises, LANGUAGE/exercises/practice/NAME, as a task.
import { mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { basename, dirname, extname, join, resolve } from 'node:path'
import * as z from 'zod'
import { isFile, isFolder, textOrNothing } from '../../../lib/peek.ts'
import { readTextIfPresent } from '../../../lib/text-file.ts'
import type { Task } from '../model.ts'
import { copy, filesUnder, fingerprintOf } from './files.ts'
import { LANGUAGES } from './languages.ts'
import { bashScript, LAY_FILES } from './scripts.ts'

/** As Aider allows. */
const JUDGE_SECONDS = 180
const DOCS = ['introduction.md', 'instructions.md', 'instructions.append.md']
const WITHHELD = /^\.(meta|approaches|articles|docs)\//
/** What is left where someone has run an exercise. */
const BUILT = ['node_modules', 'target', 'build', '.gradle', '__pycache__', '.pytest_cache']

const paths = z.array(z.string())
const configSchema = z.object({ files: z.object({ solution: paths.min(1), test: paths, example: paths.default([]) }) })
type Listed = z.infer<typeof configSchema>['files']

export function isExercise(folder: string): boolean {
  return /\/exercises\/practice$/.test(dirname(folder)) && ['.meta', '.docs'].some(name => isFolder(join(folder, name)))
}

/** As in `go/bowling`, whichever folder of the checkout the user named. */
export function exerciseId(folder: string): string {
  return `${basename(resolve(folder, '../../..'))}/${basename(folder)}`
}

/** Throws if it is malformed. */
export function readExercise(folder: string, id: string): Task {
  const language = Object.hasOwn(LANGUAGES, dirname(id)) ? LANGUAGES[dirname(id)] : undefined
  if (!language) throw new Error(`Its language folder must be one of ${Object.keys(LANGUAGES).join(', ')}.`)
  const all = readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !BUILT.includes(name))
    .flatMap(entry => (entry.isDirectory() ? filesUnder(folder, entry.name) : entry.name))
    .sort()
  const listed = readConfig(folder)
  const files = all.filter(path => !WITHHELD.test(path))
  const given = files.filter(path => !listed.solution.includes(path))
  const tests = given.filter(path => listed.test.includes(path) || language.alsoTests?.test(path))
  if (tests.length === 0) throw new Error('It has no test file apart from those that the agent is to write.')
  const examples = examplesOf(listed, all)
  const packages = dirname(id) === 'javascript' ? installedPackages(folder) : undefined
  return {
    id,
    instruction: instructionOf(folder, listed.solution),
    fingerprint: fingerprintOf(folder, all),
    secretFolders: [folder],
    judgeSeconds: JUDGE_SECONDS,
    readable: packages ? [packages] : [],
    async prepare(workspace) {
      for (const path of files.filter(path => !tests.includes(path))) copy(join(folder, path), join(workspace, path))
    },
    async stageTests(to) {
      for (const path of given) copy(join(folder, path), join(to, 'files', path))
      for (const file of language.enable ? tests.map(path => join(to, 'files', path)) : []) {
        writeFileSync(file, language.enable?.(readFileSync(file, 'utf8')) ?? '')
      }
      const commands = language.commands({ name: basename(folder), tests, packages })
      writeFileSync(join(to, 'test.sh'), bashScript(language.clear ?? '', LAY_FILES, ...commands))
    },
    ...(examples.length > 0 && {
      async stageSolution(to) {
        mkdirSync(to)
        for (const [example, target] of examples) copy(join(folder, example), join(to, 'files', target))
        writeFileSync(join(to, 'solve.sh'), bashScript(LAY_FILES))
      },
    }),
  }
}

function readConfig(folder: string): Listed {
  try {
    return configSchema.parse(JSON.parse(textOrNothing(join(folder, '.meta/config.json')))).files
  } catch {
    throw new Error('Its .meta/config.json must be JSON that lists files.solution and files.test.')
  }
}

function instructionOf(folder: string, solution: string[]): string {
  if (!isFile(join(folder, '.docs/instructions.md'))) throw new Error('It has no .docs/instructions.md.')
  const docs = DOCS.flatMap(name => readTextIfPresent(join(folder, '.docs', name))?.trim() ?? [])
  const request =
    `Write your solution in ${solution.join(', ')}. Tests that you cannot see will use the names that are there, so ` +
    'keep them. Use only the standard library.'
  return [...docs, request].join('\n\n').replaceAll('\r\n', '\n')
}

/** Each file of the example, and where it goes. */
function examplesOf({ solution, example }: Listed, all: string[]): [string, string][] {
  const isNamedAsItGoes = (path: string): boolean => path.startsWith('.meta/src/reference/')
  const java = all
    .filter(isNamedAsItGoes)
    .map((path): [string, string] => [path, path.replace(/^.*?reference/, 'src/main')])
  const others = example
    .filter(path => all.includes(path) && !isNamedAsItGoes(path))
    .flatMap((path): [string, string][] => {
      const target = solution.find(file => extname(file) === extname(path))
      return target ? [[path, target]] : []
    })
  const manifest: [string, string][] = all.includes('.meta/Cargo-example.toml')
    ? [['.meta/Cargo-example.toml', 'Cargo.toml']]
    : []
  return [...java, ...others, ...manifest]
}

/** In the exercise, its language's folder, or the top of the checkout. */
function installedPackages(folder: string): string | undefined {
  const found = ['.', '../../..', '../../../..'].map(up => resolve(folder, up, 'node_modules')).find(isFolder)
  return found && realpathSync(found)
}
