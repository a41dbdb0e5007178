import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** The text of each source file and built-in overlay, by its path from the root. */
export type Sources = ReadonlyMap<string, string>

export interface Import {
  file: string
  target: string
  typesOnly: boolean
}

const FOLDERS = ['lib', 'host', 'rows', 'kit', 'client', 'plugins', 'launch', 'cli', 'sdk', 'overlays']
// The formatter starts every import statement on a line of its own, with single quotes.
const IMPORT = /^(?:import|export) (type )?(?:[^'=;]*? from )?'(\.[^']+)'|\b(typeof )?import\(\s*'(\.[^']+)'/gm

export function readSources(root: string): Sources {
  const files = FOLDERS.filter(folder => existsSync(join(root, folder)))
    .flatMap(folder =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map(name => join(folder, name)),
    )
    .filter(file => /\.(tsx?|yml)$/.test(file))
  return new Map(files.sort().map(file => [file, readFileSync(join(root, file), 'utf8')]))
}

/** Static, lazy and type-only imports alike. */
export function importsIn(sources: Sources): Import[] {
  return [...sources].flatMap(([file, text]) =>
    [...text.matchAll(IMPORT)].map(([, type, path, lazyType, lazyPath]) => ({
      file,
      target: join(dirname(file), path ?? lazyPath ?? ''),
      typesOnly: Boolean(type ?? lazyType),
    })),
  )
}

export function pluginOf(file: string): string | undefined {
  return /^plugins\/([^/]+)\//.exec(file)?.[1]
}
