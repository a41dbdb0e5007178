import { DscodeError, messageOf, usageError } from '../../lib/errors.ts'
import { isRecord, mergePatch } from '../../lib/records.ts'
import { counted } from '../../lib/words.ts'
import type { ConfigChange, UserConfig } from '../config/api.ts'
import type { Directory, Models } from '../models/api.ts'
import type { ConnectionChange, ConnectionSummary, Providers } from './api.ts'

const row = 'models'
const unset = (...path: string[]): ConfigChange => ({ row, path, value: undefined })

/** The connections in the user's overlay, and their keys. */
export function savedProviders({ config, models }: { config?: UserConfig; models: Models }): Providers {
  function userConfig(): UserConfig {
    if (config) return config
    const message = 'The "config" row is off, so connections cannot be changed from here.'
    throw new DscodeError('ROW_OFF', { message, hint: 'Use "dscode provider", or turn that row on.' })
  }

  async function directory(changes: ConfigChange[] = []): Promise<Directory> {
    if (!config) return models.directory()
    const saved = await config.get({ row, path: [] })
    return models.directory({ config: changes.reduce(applied, isRecord(saved) ? saved : {}) })
  }

  async function set(change: ConnectionChange): Promise<ConnectionSummary> {
    const { id, apiKeyEnv, keychain } = change
    const apiKey = change.apiKey?.trim()
    refuseBad({ ...change, apiKey })
    const before = await directory()
    const changes = changesFor(change, before.list().find(({ isDefault }) => isDefault)?.id)
    const saved = await userConfig().get({ row, path: ['connections', id] })
    const { mustBeNamed } = before.templates().find(template => template.id === id) ?? {}
    if (change.isNew) refuseTaken(before, { id, isSaved: saved !== undefined })
    if (saved === undefined)
      changes.unshift({ row, path: ['connections', id], value: mustBeNamed ? { template: id } : {} })
    const after = await directory(changes)
    after.validate(id)
    const { isDefault, model } = after.describe(id)
    if ((change.isDefault || (isDefault && change.model === null)) && !model) {
      throw new DscodeError('MODEL_MISSING', {
        message: `As the default, ${id} needs a model.`,
        hint: 'Add --model ID.',
        field: 'model',
      })
    }
    if (change.keyMustStay && !apiKey) refuseMovedKey(before, after.describe(id))
    if (apiKey) await after.storeKey({ id, apiKey, keychain })
    await userConfig().setAll(changes)
    // A stored key would win over the variable.
    if (apiKeyEnv) await after.storeKey({ id, apiKey: undefined })
    return after.describe(id)
  }

  async function remove({ id }: { id: string }): Promise<void> {
    const before = await directory()
    const { isDefault, key, keyVariable } = before.describe(id)
    const isSaved = (await userConfig().get({ row, path: ['connections', id] })) !== undefined
    if (!isSaved && key !== 'stored' && key !== 'keychain') {
      const hint = key === 'environment' ? `It is listed because ${keyVariable} is set.` : undefined
      throw new DscodeError('PROVIDER_NOT_SAVED', { message: `Nothing is saved for ${id}.`, hint })
    }
    await userConfig().setAll([
      unset('connections', id),
      ...(isDefault ? [unset('connection'), unset('model'), unset('effort')] : []),
    ])
    await before.storeKey({ id, apiKey: undefined })
  }

  async function test({ id, model }: { id: string; model?: string }): Promise<string> {
    const connections = await directory()
    const listing = connections.models({ id, fetch: 'always' })
    if (model) {
      // A server with no list of models may still answer, and one with a bad key says so again.
      await listing.catch(() => undefined)
      await connections.probe({ id, model })
      return `${id} works: ${model} answered.`
    }
    const { models: listed, fetched } = await listing
    if (fetched) return `${id} answers, with ${counted(listed.length, 'model')}.`
    throw new Error(`${id} has a manual catalog, so nothing was tested. Add --model ID.`)
  }

  return {
    set,
    remove,
    templates: async () => (await models.directory()).templates(),
    list: async () => (await directory()).list(),
    models: async ({ id, refresh }) =>
      (await (await directory()).models({ id, fetch: refresh ? 'always' : undefined })).models,
    test: options =>
      test(options).then(
        message => ({ ok: true, message }),
        error => ({ ok: false, message: messageOf(error) }),
      ),
    async key({ id }) {
      const key = await (await directory()).key(id)
      if (key) return key
      const hint = `Store one with "dscode provider set ${id} --api-key".`
      throw new DscodeError('MODEL_KEY', { message: `The connection ${id} has no key.`, hint })
    },
  }
}

function refuseBad({ id, apiKey, apiKeyEnv, keychain }: ConnectionChange): void {
  const refuse = (message: string, field = 'apiKey'): never => {
    throw usageError(message, undefined, field)
  }
  if (!/^[a-z\d][\w.-]*$/i.test(id)) {
    refuse('The id of a connection is letters and digits, with "-", "_" or "." inside.', 'id')
  }
  if (apiKey === '') refuse('The key is empty, so nothing was saved.')
  if (apiKey && apiKeyEnv) refuse('Give either --api-key or --api-key-env, not both.')
  if (keychain && !apiKey) refuse('--keychain needs --api-key.')
}

/** The default connection is listed before it is set up, and until then its id is free. */
function refuseTaken(before: Directory, { id, isSaved }: { id: string; isSaved: boolean }): void {
  if (!isSaved && !before.list().some(other => other.id === id && hasKey(other))) return
  throw new DscodeError('PROVIDER_EXISTS', { message: `There is already a connection named "${id}".`, field: 'id' })
}

function refuseMovedKey(before: Directory, next: ConnectionSummary): void {
  if (!hasKey(next)) return
  const { id, key, keyVariable, baseUrl } = next
  // A new connection inherits its template's variable, and with it a key that was meant for the template's address.
  const holders =
    key === 'environment'
      ? before.list().filter(other => other.keyVariable === keyVariable)
      : before.list().filter(other => other.id === id)
  if (holders.some(holder => holder.baseUrl === baseUrl)) return
  const which = key === 'environment' ? `The key in ${keyVariable}` : `The key that is stored for ${id}`
  const message = `${which} would be sent to another address, ${baseUrl}.`
  throw new DscodeError('PROVIDER_KEY_MOVES', { message, field: 'apiKey' })
}

function hasKey({ key }: ConnectionSummary): boolean {
  return key !== 'missing' && key !== 'not-needed'
}

function changesFor(change: ConnectionChange, defaultId: string | undefined): ConfigChange[] {
  const { id, template, adapter, baseUrl, catalog, model, apiKeyEnv, isDefault } = change
  const changes: ConfigChange[] = Object.entries({ template, adapter, baseUrl, catalog, model, apiKeyEnv })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ row, path: ['connections', id, key], value: value ?? undefined }))
  // The row's own model and effort belong to the default connection, and would win over that connection's.
  const takesOver = isDefault && id !== defaultId
  const isDefaultModel = model !== undefined && id === defaultId
  if (takesOver || isDefaultModel) changes.push({ row, path: ['connection'], value: id }, unset('model'))
  if (takesOver) changes.push(unset('effort'))
  return changes
}

function applied(config: Record<string, unknown>, { path, value }: ConfigChange): Record<string, unknown> {
  const patch = path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value ?? null)
  return isRecord(patch) ? mergePatch(config, patch) : config
}
