import { DscodeError } from '../../lib/errors.ts'

const MAX_LENGTH = 4096

/** The URL that would be fetched. Throws if `web_fetch` never fetches its kind. */
export function parseUrl(text: string, base?: URL): URL {
  if (text.length > MAX_LENGTH) throw refusal(`A URL may have at most ${MAX_LENGTH} characters.`)
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw refusal('The URL must be whole, and start with https:// or http://.')
  }
  if (!['', '80', '443'].includes(url.port)) throw refusal(`Only ports 80 and 443 can be fetched, not ${url.port}.`)
  if (url.username || url.password) throw refusal('A URL with a user name or password cannot be fetched.')
  if (!/^[\w.:[\]-]+$/.test(url.hostname)) throw refusal('The URL has no valid host name.')
  url.hash = ''
  return url
}

function refusal(message: string): DscodeError {
  return new DscodeError('URL_REFUSED', { message })
}
