import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { choicesOf, isHidden, listCommands, spellingsOf } from '../../cli/command-tree.ts'
import { commands } from '../../cli/commands.ts'
import { packageRoot } from '../../lib/package-root.ts'
import manifest from '../../package.json' with { type: 'json' }
import { configSchemas } from './schemas.ts'

/** One line for each name that programs may rely on. */
export async function publicSurface(): Promise<string[]> {
  return [...new Set([...exportLines(), ...commandLines(), ...(await rowLines())])].sort()
}

function exportLines(): string[] {
  const paths = Object.keys(manifest.exports).map(path => `export ${join('dscode', path)}`)
  // From the source, since types leave no trace at run time. These files hold nothing but lists of exports.
  const names = ['plugin', 'testing'].flatMap(entry =>
    [...readFileSync(join(packageRoot, `sdk/${entry}.ts`), 'utf8').matchAll(/^export (?:type )?\{([^}]*)\}/gm)]
      .flatMap(([, list = '']) => list.match(/\w+(?=\s*(,|$))/g) ?? [])
      .map(name => `export dscode/${entry} ${name}`),
  )
  return [...paths, ...names]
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
