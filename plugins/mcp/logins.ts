import { join } from 'node:path'
import type {
  OAuthClientInformationMixed,
  OAuthClientMetadata,
  OAuthClientProvider,
  OAuthTokens,
} from '@modelcontextprotocol/client'
import { parseJsonObject } from '../../lib/json-object.ts'
import { recordAt } from '../../lib/records.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { updateFile } from '../../lib/update-file.ts'
import type { Dependencies } from './dependencies.ts'

export interface Login {
  /** The tokens are sent to no other address. */
  url: string
  redirectUrl: string
  client?: OAuthClientInformationMixed
  tokens?: OAuthTokens
  /** What the server has asked for since, and the next login therefore asks for too. */
  wantedScope?: string
}

/** The library would print advice for programmers on the user's terminal. */
export const SILENT = { debug() {}, warn() {} }

/** Backups leave out a file whose name begins like this. */
const FILE = 'credentials-mcp.json'

export function readLogin({ host, secrets }: Dependencies, id: string): Login | undefined {
  const file = join(host.home, FILE)
  const login = recordAt(parseJsonObject(readTextIfPresent(file) ?? '', file), 'logins', id) as Partial<Login>
  for (const value of [login.tokens?.access_token, login.tokens?.refresh_token]) {
    if (value && !secrets.isKnown({ name: '', value })) secrets.add({ value })
  }
  return login.url ? (login as Login) : undefined
}

/** Undefined forgets it. */
export function saveLogin({ host: { home } }: Dependencies, id: string, login: Login | undefined): Promise<void> {
  const file = join(home, FILE)
  const change = (text: string): string => {
    const logins = { ...recordAt(parseJsonObject(text, file), 'logins'), [id]: login }
    return text || login ? `${JSON.stringify({ logins }, null, 2)}\n` : text
  }
  return updateFile({ home, file, mode: 0o600, change })
}

export function clientMetadata(redirectUrl: string): OAuthClientMetadata {
  return {
    client_name: 'dscode',
    redirect_uris: [redirectUrl],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
  }
}

/** Uses and refreshes a stored login, and never begins one. It reads afresh, since another process may have refreshed. */
export function storedProvider(
  deps: Dependencies,
  { id, url }: { id: string; url: URL },
): OAuthClientProvider | undefined {
  const current = (): Login | undefined => {
    const login = readLogin(deps, id)
    return login?.url === url.href ? login : undefined
  }
  const first = current()
  if (!first) return undefined
  return {
    sdkLogger: SILENT,
    redirectUrl: first.redirectUrl,
    clientMetadata: clientMetadata(first.redirectUrl),
    clientInformation: () => (current() ?? first).client,
    tokens: () => current()?.tokens,
    saveTokens: tokens => saveLogin(deps, id, { ...(current() ?? first), tokens }),
    async redirectToAuthorization({ searchParams }) {
      const [login, wantedScope] = [current(), searchParams.get('scope')]
      if (login && wantedScope) await saveLogin(deps, id, { ...login, wantedScope })
    },
    saveCodeVerifier() {},
    codeVerifier: () => '',
  }
}
