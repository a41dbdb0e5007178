import { existsSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { API, type Checker, type Program, SymbolFlags, type Symbol as TypeSymbol } from 'typescript/sync'
import { packageRoot } from '../../lib/package-root.ts'

/** A folder of declaration files, and the file in it for each entry point, such as `dscode/plugin`. */
export interface Declarations {
  folder: string
  entries: Record<string, string>
}

export const ENTRIES_FILE = 'entries.json'

/** What a checkout's build has written. */
export function builtTypes(root = packageRoot): Declarations {
  const folder = join(root, 'dist/types')
  const { exports }: { exports: Record<string, { types?: string }> } = readJson(join(root, 'package.json'))
  const entries = Object.entries(exports).flatMap(([path, { types }]) =>
    types ? [[join('dscode', path), relative(folder, join(root, types))]] : [],
  )
  if (!existsSync(folder)) throw new Error(`${folder} is missing. Run "npm run build" first.`)
  return { folder, entries: Object.fromEntries(entries) }
}

/** What `npm run snapshot` has kept in a release's folder. */
export function releasedTypes(release: string): Declarations {
  const folder = join(release, 'types')
  return { folder, entries: readJson(join(folder, ENTRIES_FILE)) }
}

function readJson<Value>(file: string): Value {
  return JSON.parse(readFileSync(file, 'utf8'))
}

/** All sets share one program, so that a type of Node or of a library is the same type in each. */
export function withProgram<Result>(sets: Declarations[], use: (program: Program, checker: Checker) => Result): Result {
  const api = new API({ cwd: packageRoot })
  try {
    const files = sets.flatMap(({ folder, entries }) => Object.values(entries).map(file => join(folder, file)))
    const flags = '--strict --module preserve --lib es2023 --types node --noEmit --allowImportingTsExtensions'
    const program = api.createProgram(files, api.parseCommandLine(flags.split(' ')).options)
    // A name that does not resolve would count as `any`, which fits everything.
    const faults = program.getSemanticDiagnostics(sets.flatMap(set => filesOf(program, set)))
    if (faults.length > 0) throw new Error(faults.map(({ fileName, text }) => `${fileName}: ${text}`).join('\n'))
    return use(program, program.getProject().checker)
  } finally {
    api.close()
  }
}

/** The set's own files that its entry points reach. */
export function filesOf(program: Program, { folder }: Declarations): string[] {
  return program.getSourceFileNames().filter(file => file.startsWith(`${folder}/`))
}

/** Each export under a name such as `dscode/plugin Tool`. */
export function exportsOf(checker: Checker, { folder, entries }: Declarations): Map<string, TypeSymbol> {
  const exported = Object.entries(entries).flatMap(([entry, file]) => {
    const module = checker.getSymbolOfSourceFile(join(folder, file))
    if (!module) throw new Error(`${entry} has no declarations at ${join(folder, file)}.`)
    return checker.getExportsOfModule(module).map(symbol => [`${entry} ${symbol.name}`, symbol] as const)
  })
  return new Map(exported)
}

/** What an import or a re-export stands for. */
export function targetOf(checker: Checker, symbol: TypeSymbol): TypeSymbol {
  return symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol
}
