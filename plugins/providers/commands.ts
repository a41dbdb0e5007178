import type { AdminContext } from '../../kit/command-api.ts'
import { columns } from '../../lib/columns.ts'
import type { ConnectionChange, ConnectionSummary } from './api.ts'
import type { connectionFlags } from './flags.ts'
import { readKey } from './questions.ts'
import { describeKey, describeModel } from './wording.ts'

type Context = Omit<AdminContext<never, 'providers'>, 'args'>
export type SetContext = AdminContext<typeof connectionFlags, 'providers'>

export async function list({ services: { providers }, print }: Context): Promise<void> {
  const connections = await providers.list()
  const rows = connections.map(connection => {
    const { id, isDefault, model = '-', baseUrl = '-' } = connection
    return [`${isDefault ? '*' : ' '} ${id}`, model, baseUrl, describeKey(connection)]
  })
  const templates = (await providers.templates()).map(({ id }) => id)
  print({ json: connections, text: `${columns(rows)}\n\n* is the default. Templates: ${templates.join(', ')}.` })
}

export async function set(context: SetContext, isDefault: boolean | undefined): Promise<void> {
  const change = await changeFrom(context, context.positional('id'))
  const connection = await context.services.providers.set({ ...change, isDefault })
  context.print({ json: connection, text: describeSaved(connection) })
}

export async function models({ services, positional, print }: Context, refresh: boolean | undefined): Promise<void> {
  const listed = await services.providers.models({ id: positional('id'), refresh })
  print({ json: listed, text: columns(listed.map(model => [model.id, describeModel(model)])) || 'It lists no models.' })
}

export async function changeFrom({ args }: SetContext, id: string): Promise<ConnectionChange> {
  const { template, adapter, catalog, model, keychain, 'api-base': baseUrl, 'api-key-env': apiKeyEnv } = args
  const apiKey = args['api-key'] ? await readKey(id) : undefined
  return { id, template, adapter, baseUrl, catalog, model, apiKey, keychain, apiKeyEnv }
}

export function describeSaved(connection: ConnectionSummary): string {
  const { id, model, baseUrl, isDefault, key, keyVariable } = connection
  const facts = [baseUrl, model, describeKey(connection)].filter(Boolean).join(', ')
  const next =
    key === 'missing'
      ? `Set ${keyVariable}, or run: dscode provider set ${id} --api-key`
      : `Check it with: dscode provider test ${id}${model ? ` --model ${model}` : ''}`
  return `Saved ${id}${isDefault ? ' as the default' : ''}: ${facts}.\n${next}`
}
