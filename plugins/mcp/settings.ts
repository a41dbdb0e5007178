import { usageError } from '../../lib/errors.ts'
import { recordAt } from '../../lib/records.ts'
import type { Secrets } from '../secrets/api.ts'
import type { McpSettings } from './api.ts'
import { type Document, edited } from './config-file.ts'
import { respell } from './entry.ts'
import { looksSecret, refuseSecrets } from './new-entry.ts'
import { type Server, settingsPath } from './servers.ts'

export function settingsOf({ entry, isSandboxed }: Server, secrets: Secrets): McpSettings {
  const shown = (pairs: Record<string, string>): McpSettings['env'] =>
    Object.fromEntries(Object.entries(pairs).map(pair => [pair[0], looksSecret(pair, secrets) ? null : pair[1]]))
  return { approval: entry.approval, sandbox: isSandboxed, env: shown(entry.env), headers: shown(entry.headers) }
}

interface Change extends Partial<McpSettings> {
  server: Server
  secrets: Secrets
}

/** The text of the user's file, with the change made. */
export function withSettings(text: string, document: Document, change: Change): string {
  const { server, secrets, approval, sandbox } = change
  const path = settingsPath(server)
  const own = recordAt(document, ...path)
  let result = approval ? edited(text, [...path, spellingIn(own, 'approval', 'string')], approval) : text
  if (sandbox !== undefined) result = edited(result, [...path, 'sandbox'], sandbox)
  for (const field of ['env', 'headers'] as const) {
    const key = spellingIn(own, field, 'object')
    for (const [name, value] of Object.entries(change[field] ?? {})) {
      if (value !== null) refuseSecrets({ [field]: { [name]: value } }, secrets)
      else if (!Object.hasOwn(server.entry[field], name)) continue
      else if (!Object.hasOwn(recordAt(own, key), name)) {
        const message = `${name} is set by ${server.file ?? 'its plugin'}, so here it can only be given another value.`
        throw usageError(message, undefined, field)
      }
      result = edited(result, [...path, key, name], value ?? undefined)
    }
  }
  return result
}

/** The key under which an entry has a field, which may be another program's spelling of it. */
function spellingIn(entry: Document, field: string, type: 'string' | 'object'): string {
  const holdsIt = (key: string): boolean => typeof entry[key] === type && field in respell({ [key]: {} }).fields
  return Object.keys(entry).findLast(holdsIt) ?? field
}
