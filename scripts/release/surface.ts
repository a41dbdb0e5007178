import { join } from 'node:path'
import { choicesOf, isHidden, listCommands, spellingsOf } from '../../cli/command-tree.ts'
import { commands } from '../../cli/commands.ts'
import manifest from '../../package.json' with { type: 'json' }
import { builtTypes, type Declarations, exportsOf, withProgram } from './declarations.ts'
import { configSchemas } from './schemas.ts'

/** One line for each name that programs may rely on. */
export async function publicSurface(types = builtTypes()): Promise<string[]> {
  return [...new Set([...exportLines(types), ...commandLines(), ...(await rowLines())])].sort()
}

function exportLines(types: Declarations): string[] {
  const paths = Object.keys(manifest.exports).map(path => `export ${join('dscode', path)}`)
  const names = withProgram([types], (_program, checker) => [...exportsOf(checker, types).keys()])
  return [...paths, ...names.map(name => `export ${name}`)]
}

function commandLines(): string[] {
  return listCommands(commands)
    .filter(({ command }) => !isHidden(command))
    .flatMap(({ words, flags }) => {
      const line = ['command dscode', ...words].join(' ')
      const spellings = Object.entries(flags).flatMap(([name, flag]) => [
        ...spellingsOf(name, flag),
        ...choicesOf(flag).map(choice => `--${name}=${choice}`),
      ])
      return [line, ...spellings.map(spelling => `${line} ${spelling}`)]
    })
}

async function rowLines(): Promise<string[]> {
  return [...(await configSchemas())].flatMap(([id, { properties }]) => [
    `row ${id}`,
    ...Object.keys(properties ?? {}).map(key => `row ${id}.${key}`),
  ])
}
