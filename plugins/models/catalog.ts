import { isTooLargeError } from '../../lib/bounded-stream.ts'
import { nestingError, scanBrackets } from '../../lib/nesting.ts'
import { mergePatch } from '../../lib/records.ts'
import { anthropicHeaders } from './anthropic/headers.ts'
import type { Connection, ModelInfo } from './api.ts'
import type { ConnectionConfig } from './connection-config.ts'
import { failure } from './failures.ts'
import { lightFetch } from './http.ts'
import { asCount, asList, asRecord, asText, parseJson } from './json.ts'
import { connectionError, serverError } from './server-errors.ts'

const TIMEOUT_MS = 20_000

/** Asks a server for its models. Beside OpenAI's bare ids, it takes the details that other providers add. */
export async function fetchModels(
  connection: Connection,
  catalog: ConnectionConfig['catalog'] = 'auto',
): Promise<Record<string, ModelInfo>> {
  const { adapter, apiKey, baseUrl = '' } = connection
  const base = baseUrl.replace(/\/+$/, '')
  const isAnthropic = catalog === 'anthropic' || (catalog === 'auto' && adapter === 'anthropic')
  const url = isAnthropic ? `${base.replace(/\/v1$/, '')}/v1/models?limit=1000` : `${base}/models`
  const headers: Record<string, string> = isAnthropic
    ? anthropicHeaders(apiKey)
    : { ...(apiKey && { authorization: `Bearer ${apiKey}` }) }
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const unreachable = (cause: unknown): never => {
    if (isTooLargeError(cause)) throw failure(`${url}: ${cause.message}`, {})
    throw connectionError(signal.aborted ? new Error('it did not answer in time') : cause, connection)
  }
  const response = await lightFetch(url, { headers: { ...headers, 'user-agent': 'dscode' }, signal }).catch(unreachable)
  const text = await response.text().catch(unreachable)
  const body = parseJson(text)
  if (body === undefined && scanBrackets(text).isTooDeep) throw nestingError(`the answer of ${url}`)
  const { status } = response
  const items = Array.isArray(body) ? body : asRecord(body).data
  if ([404, 405].includes(status) || (status < 400 && !Array.isArray(items))) {
    const fix = 'check --api-base, or use --catalog manual for a server that has none'
    throw failure(`HTTP ${status}: ${url} gave no list of models; ${fix}`, {})
  }
  if (!response.ok) throw Object.assign(serverError(body ?? text), { status })
  const models = asList(items)
    .map(asRecord)
    .filter(item => asText(item.id))
  return Object.fromEntries(models.map(item => [asText(item.id), infoOf(item)]))
}

function infoOf(item: Record<string, unknown>): ModelInfo {
  const modalities = asRecord(item.architecture).input_modalities
  const capabilities = asRecord(item.capabilities)
  const sees = Array.isArray(modalities)
    ? modalities.includes('image')
    : (asRecord(capabilities.image_input).supported ??
      capabilities.vision ??
      item.supports_image_in ??
      item.supports_vision)
  const window = item.context_length ?? item.max_input_tokens ?? item.max_model_len ?? item.context_window
  const thinking = Object.entries(asRecord(asRecord(capabilities.thinking).types))
  const types = thinking.filter(([, support]) => asRecord(support).supported).map(([type]) => type)
  return mergePatch(
    {},
    {
      contextWindow: asCount(window ?? item.max_context_length) || undefined,
      maxOutputTokens: asCount(item.max_tokens) || undefined,
      thinkingTypes: thinking.length > 0 ? types : undefined,
      images: typeof sees === 'boolean' ? sees : undefined,
      price: priceOf(asRecord(item.pricing)),
    },
  )
}

/** OpenRouter gives dollars for one token, as text, and -1 where the price varies. */
function priceOf({
  prompt,
  completion,
  input_cache_read,
  input_cache_write,
}: Record<string, unknown>): ModelInfo['price'] {
  const [input, output, cachedInput, cacheWrite] = [prompt, completion, input_cache_read, input_cache_write].map(text =>
    asCount(Number((Number.parseFloat(asText(text)) * 1e6).toPrecision(10))),
  )
  return input === undefined || output === undefined ? undefined : { input, output, cachedInput, cacheWrite }
}
