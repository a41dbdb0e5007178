import { randomUUID } from 'node:crypto'
import { updateFile } from '../../lib/update-file.ts'
import { clearKeychain, writeKeychain } from './keychain.ts'
import { credentialsFile, parseCredentials, type StoredKey } from './keys.ts'

interface KeyChange {
  home: string
  id: string
  apiKey: string | undefined
  keychain?: boolean
  warn(error: unknown): void
}

/** Each key gets a keychain entry of its own, so the old one serves until the file names the new. */
export async function storeKey({ home, id, apiKey, keychain, warn }: KeyChange): Promise<void> {
  const file = credentialsFile(home)
  const account = apiKey && keychain ? `${id}-${randomUUID().slice(0, 8)}` : undefined
  if (account && apiKey) await writeKeychain(account, apiKey)
  let old: StoredKey | undefined
  function change(text: string): string {
    const credentials = parseCredentials(text, file)
    const connections = new Map(Object.entries(credentials.connections))
    old = connections.get(id)
    if (apiKey) connections.set(id, account ? { keychain: account } : { apiKey })
    else if (!connections.delete(id)) return text
    return `${JSON.stringify({ ...credentials, connections: Object.fromEntries(connections) }, null, 2)}\n`
  }
  await updateFile({ home, file, mode: 0o600, change })
  if (old?.keychain) await clearKeychain(old.keychain).catch(warn)
}
