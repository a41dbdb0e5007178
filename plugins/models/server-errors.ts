import { messageOf } from '../../lib/errors.ts'
import { isTooDeep, nestingError } from '../../lib/nesting.ts'
import type { Connection } from './api.ts'
import { failure } from './failures.ts'
import { asCount, asRecord, asText } from './json.ts'

/** An error body, in any of the shapes that servers give it. */
export function serverError(body: unknown): Error & { status?: number } {
  if (isTooDeep(body)) return nestingError('its answer')
  const outer: unknown = Array.isArray(body) ? body[0] : body
  const inner = asRecord(outer).error ?? outer
  const { message, detail, code, type } = asRecord(inner)
  const text = asText(inner) || asText(message) || asText(detail) || (inner ? JSON.stringify(inner) : 'no details')
  const status = asCount(code)
  return failure(text, {
    code: asText(code) || asText(type),
    ...(status && status >= 400 && status < 600 && { status }),
  })
}

export function connectionError(cause: unknown, { baseUrl }: Connection): Error {
  const { code, retryable, proxy } = asRecord(cause)
  if (code === 'upstream-proxy') return failure(messageOf(cause), { retryable: retryable === true })
  const isBadCertificate = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(asText(code))
  const reason = messageOf(cause) || asText(code)
  const fix = isBadCertificate ? '; to trust a private authority, set NODE_EXTRA_CA_CERTS' : ''
  const way = proxy ? ` through the proxy ${asText(proxy)}` : ''
  return failure(`cannot reach ${baseUrl}${way}: ${reason}${fix}`, {
    retryable: retryable !== false && !isBadCertificate,
  })
}

export function retryAfterMs(headers: Headers): number | undefined {
  const exact = asCount(Number.parseFloat(headers.get('retry-after-ms') ?? ''))
  const given = headers.get('retry-after')
  if (exact !== undefined || !given) return exact
  return asCount(/^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now())
}
