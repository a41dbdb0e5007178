import { isCertificateFault, TRUST_ADVICE } from '../../lib/certificates.ts'
import { messageOf } from '../../lib/errors.ts'
import { isTooDeep, nestingError } from '../../lib/nesting.ts'
import type { AdapterFailure, Connection } from './api.ts'
import { failure } from './failures.ts'
import { asCount, asList, asRecord, asText, parseJson } from './json.ts'

/** MiniMax has codes of its own, inside HTTP 200. */
const MINIMAX_STATUS: Record<string, number> = { 1002: 429, 1004: 401, 1008: 402, 1026: 400, 1027: 400, 2013: 400 }

const NAMED_WAIT = /try again in ((?:[\d.]{1,12} ?(?:ms|h|m|s)){1,3})/i
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

function durationMs(text: string): number {
  return [...text.matchAll(/([\d.]+) ?(ms|h|m|s)/g)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0),
    0,
  )
}

/** An error body, in any of the shapes that servers give it. */
export function serverError(body: unknown): Error & AdapterFailure & { code?: string } {
  if (isTooDeep(body)) return nestingError('its answer')
  const outer: unknown = Array.isArray(body) ? body[0] : body
  const inner = asRecord(outer).error ?? asRecord(outer).base_resp ?? outer
  const { message, detail, status_msg, code, status_code, type, param, metadata, details } = asRecord(inner)
  const said = [inner, message, detail, status_msg].map(asText).find(Boolean)
  // OpenRouter's own message says only that the provider has failed.
  const { raw } = asRecord(metadata)
  const text = [
    said ?? (inner ? JSON.stringify(inner) : 'no details'),
    raw && serverError(parseJson(asText(raw)) ?? raw).message,
  ]
  const status = MINIMAX_STATUS[String(status_code)] ?? asCount(code ?? status_code)
  // Gemini names its wait here, as "41s", and in no header. OpenAI's streams have it only in words.
  const delay =
    asList(details)
      .map(detail => asText(asRecord(detail).retryDelay))
      .find(Boolean) ?? NAMED_WAIT.exec(said ?? '')?.[1]
  return failure(text.filter(Boolean).join(': '), {
    code: asText(code) || asText(type),
    ...(status && status >= 400 && status < 600 && { status }),
    ...(delay && { retryAfterMs: durationMs(delay) }),
    ...(asText(param) && { param: asText(param) }),
  })
}

export function connectionError(cause: unknown, { baseUrl }: Connection): Error {
  const { code, retryable, proxy } = asRecord(cause)
  if (code === 'upstream-proxy') return failure(messageOf(cause), { retryable: retryable === true })
  const isBadCertificate = isCertificateFault(asText(code))
  const reason = messageOf(cause) || asText(code)
  const fix = isBadCertificate ? `; ${TRUST_ADVICE}` : ''
  const way = proxy ? ` through the proxy ${asText(proxy)}` : ''
  return failure(`cannot reach ${baseUrl}${way}: ${reason}${fix}`, {
    retryable: retryable !== false && !isBadCertificate,
  })
}

export function waitIn(headers: Headers | undefined): Pick<AdapterFailure, 'retryAfterMs'> {
  const wait = headers && retryAfterMs(headers)
  return wait === undefined ? {} : { retryAfterMs: wait }
}

function retryAfterMs(headers: Headers): number | undefined {
  const exact = asCount(Number.parseFloat(headers.get('retry-after-ms') ?? ''))
  const given = headers.get('retry-after')
  if (exact !== undefined || !given) return exact
  return asCount(/^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now())
}
