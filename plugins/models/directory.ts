import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { check, describeProblems } from '../../lib/schema.ts'
import { replaceFile } from '../../lib/update-file.ts'
import type { ConnectionSummary, Directory, ModelRequest } from './api.ts'
import { attempt } from './attempt.ts'
import { type Catalog, catalogFile } from './catalog-cache.ts'
import { config as configSchema } from './config.ts'
import { Connections, DEFAULT_ADAPTER } from './connections.ts'
import { explain } from './failures.ts'
import { checkKey } from './keys.ts'
import { Router, type RouterDependencies } from './router.ts'
import { storeKey } from './store-key.ts'
import { LATER_TEMPLATES } from './templates.ts'

const CATALOG_LIFE_MS = 24 * 3600 * 1000
const PROBE_PATIENCE = { idleSeconds: 90, keepAliveSeconds: 90 }

export interface DirectoryDependencies extends RouterDependencies {
  router: Router
  mask(text: string): string
  warn(text: string): void
}

/** The directory of another config than this Host's. */
export async function directoryFor(deps: DirectoryDependencies, config: unknown): Promise<Directory> {
  const checked = await check(configSchema, config)
  if (checked.problems) {
    const message = `Bad config for "models": ${describeProblems(checked.problems)}.`
    throw new DscodeError('ROW_CONFIG', { message, hint: 'Correct it, or remove it with "dscode config unset".' })
  }
  const other = { ...deps, connections: new Connections(checked.value, process.env) }
  return createDirectory({ ...other, router: new Router(other) })
}

export function createDirectory(deps: DirectoryDependencies): Directory {
  const { home, connections, keys, router } = deps

  function describe(id: string): ConnectionSummary {
    const entry = connections.entry(id)
    return {
      id,
      adapter: entry.adapter ?? DEFAULT_ADAPTER,
      // An address with a password or a query is refused on use, and until then must not be shown whole.
      baseUrl: entry.baseUrl?.replace(/\/\/[^/]*@/, '//…@').replace(/\?.*/s, '?…'),
      model: connections.defaultModel(id),
      isDefault: id === connections.defaultId,
      key: keys.source(id, entry),
      keyVariable: entry.apiKeyEnv,
    }
  }

  const isListed = ({ id, isDefault, key }: ConnectionSummary): boolean =>
    isDefault || Object.hasOwn(connections.config.connections, id) || !['missing', 'not-needed'].includes(key)

  return {
    describe,
    list: () => [...connections.entries.keys()].map(describe).filter(isListed),
    templates: () =>
      Object.entries(connections.templates).map(([id, { baseUrl, model, apiKeyEnv, keyOptional }]) => {
        const needsKey = Boolean(apiKeyEnv && !keyOptional)
        return {
          id,
          baseUrl,
          model,
          keyVariable: apiKeyEnv,
          needsKey,
          ...(LATER_TEMPLATES.includes(id) && { mustBeNamed: true }),
        }
      }),
    validate: id => void connections.locate(id),
    key: async id => keys.get(id, connections.entry(id)),

    async storeKey({ id, apiKey, keychain }) {
      const key = apiKey === undefined ? undefined : checkKey(keys.mask(apiKey), 'What you gave')
      await storeKey({ home, id, apiKey: key, keychain, warn: error => deps.warn(messageOf(error)) })
    },

    async models({ id, fetch }) {
      const entry = connections.entry(id)
      const isStale = Date.now() - (router.catalog(id, { reread: true })?.fetchedAt ?? 0) > CATALOG_LIFE_MS
      const fetched = entry.catalog !== 'manual' && (fetch ? fetch === 'always' : isStale)
      if (fetched) await refreshCatalog(deps, id)
      const listed = router.catalog(id, { reread: fetched })?.models
      const named = Object.keys((listed ? connections.config.connections[id] : entry)?.models ?? {})
      const ids = new Set([...Object.keys(listed ?? {}), ...named, connections.defaultModel(id) ?? '*'])
      ids.delete('*')
      return {
        fetched,
        models: [...ids].sort().map(model => {
          const { reportsCost: _, ...info } = router.info({ connection: id, model })
          return { id: model, ...info }
        }),
      }
    },

    probe: options => probe(deps, options),
  }
}

async function refreshCatalog(
  { home, connections, keys, router, mask }: DirectoryDependencies,
  id: string,
): Promise<void> {
  const [entry, connection] = [connections.entry(id), await router.open(id)]
  const { fetchModels } = await import('./catalog.ts')
  const models = await fetchModels(connection, entry.catalog).catch(error => {
    throw explain(error, { choice: { connection: id, model: '' }, entry, keyFix: keys.fix(id, entry), mask }).error
  })
  const catalog: Catalog = { baseUrl: connection.baseUrl ?? '', fetchedAt: Date.now(), models }
  const file = catalogFile(home, id)
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  replaceFile(file, JSON.stringify(catalog))
}

async function probe(
  { router, mask }: DirectoryDependencies,
  { id, model }: { id: string; model: string },
): Promise<void> {
  const choice = { connection: id, model }
  const { adapter, connection, entry, info, keyFix } = await router.route(choice)
  const messages: ModelRequest['messages'] = [{ role: 'user', content: [{ type: 'text', text: 'Reply with OK.' }] }]
  const request = { ...choice, system: '', tools: [], messages, maxTokens: 16 }
  const { signal } = new AbortController()
  const outcome = await attempt(adapter, { connection, request, info }, { signal }, PROBE_PATIENCE)
  if (!outcome.reply) throw explain(outcome.thrown, { choice, entry, keyFix, mask }).error
}
