import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ModelInfo } from './api.ts'
import { asRecord } from './json.ts'

/** What a server last said of its models. */
export interface Catalog {
  baseUrl: string
  fetchedAt: number
  models: Record<string, ModelInfo>
}

export function catalogFile(home: string, id: string): string {
  return join(home, 'cache', 'models', `${id}.json`)
}

/** A cache that is missing, damaged or of another address is no cache. */
export function readCatalog(home: string, id: string, baseUrl: string | undefined): Catalog | undefined {
  try {
    const catalog = JSON.parse(readFileSync(catalogFile(home, id), 'utf8')) as Catalog
    return catalog.baseUrl === baseUrl
      ? { ...catalog, models: asRecord(catalog.models) as Catalog['models'] }
      : undefined
  } catch {
    return undefined
  }
}
