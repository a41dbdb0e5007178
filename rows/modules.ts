import type { ModuleLoader } from '../host/load.ts'
import type { Importer } from './third-party.ts'

const BUILT_IN = 'dscode:'

export function moduleLoader(importModule: Importer, objects?: ReadonlyMap<string, unknown>): ModuleLoader {
  return async ({ name, folder, onFile }) => {
    if (objects?.has(name)) return objects.get(name)
    if (name.startsWith(BUILT_IN)) return importBuiltIn(name.slice(BUILT_IN.length))
    const { importPlugin } = await import('./third-party.ts')
    return importPlugin({ name, folder, importModule, onFile })
  }
}

export async function importBuiltIn(id: string): Promise<unknown> {
  let loading: Promise<unknown>
  try {
    // The bundler expands this pattern to every plugin folder, and throws at once for any other name.
    loading = import(`../plugins/${id}/index.ts`)
  } catch {
    throw new Error('there is no such built-in plugin')
  }
  return loading
}
