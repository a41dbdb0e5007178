import { recordAt } from '../../lib/records.ts'
import type { Context } from './dependencies.ts'
import type { Item } from './item.ts'
import { withoutKeys } from './keys.ts'

export interface Connection {
  source: string
  id: string
  fields: { template?: string; adapter?: string; baseUrl?: string; model?: string; apiKeyEnv?: string }
  /** As the other agent's file has it. */
  apiKey?: string
  notes?: string[]
}

export function connectionItem({ services }: Context, { source, id, fields, apiKey, notes = [] }: Connection): Item {
  const { config, providers } = services
  const { value, keys } = withoutKeys(fields, id)
  const saved = (): Promise<unknown> => config.get({ row: 'models', path: ['connections', id] })
  return {
    id: `connection:${id}`,
    source,
    value,
    keys: apiKey && fields.apiKeyEnv ? [...keys, fields.apiKeyEnv] : keys,
    needsKeys: keys.length > 0,
    notes: [...notes, `Your default stays as it is. Use this one with --model ${id}/${value.model ?? 'MODEL'}.`],
    async state() {
      const present = await saved()
      if (present === undefined) return 'new'
      const { baseUrl, adapter } = recordAt(present)
      if (baseUrl !== fields.baseUrl || adapter !== fields.adapter) return 'conflict'
      const { key } = (await providers.list()).find(connection => connection.id === id) ?? {}
      return apiKey && key !== 'stored' && key !== 'keychain' ? 'keyless' : 'present'
    },
    async copy({ withKeys }) {
      if ((await saved()) === undefined) await providers.set({ id, ...fields })
      if (withKeys && apiKey) await providers.set({ id, apiKey })
    },
  }
}

export function textAt(record: Record<string, unknown>, key: string): string | undefined {
  const value = record[key]
  return (typeof value === 'string' && value.trim()) || undefined
}
