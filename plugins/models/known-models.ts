import { createRequire } from 'node:module'
import type { ModelPrice, PriceOptions } from '@pydantic/genai-prices'
import { mergePatch } from '../../lib/records.ts'
import type { Connection, ModelInfo, Rates } from './api.ts'

type Server = Pick<Connection, 'provider' | 'baseUrl' | 'options'>
type Prices = typeof import('@pydantic/genai-prices')

/** By template, how the catalog is asked. With no provider named, it goes by the model's maker. */
const PROVIDERS: Record<string, PriceOptions> = {
  deepseek: { providerId: 'deepseek' },
  anthropic: { providerId: 'anthropic' },
  openai: { providerId: 'openai' },
  azure: { providerId: 'azure' },
  gemini: { providerId: 'google' },
  openrouter: { providerId: 'openrouter' },
  zhipu: { providerId: 'zhipuai' },
  minimax: { providerId: 'minimax' },
  kimi: { providerId: 'moonshotai' },
  xai: { providerId: 'x-ai' },
  mistral: { providerId: 'mistral' },
  groq: { providerId: 'groq' },
  requesty: {},
  forge: {},
}
const HOUR_MS = 3_600_000

/** Prices change with the date and the hour. */
const found = new Map<string, { info: ModelInfo; hour: number }>()

/** What the catalog that ships with dscode says of a model. It takes some 40 ms to load, so ask only if need be. */
export function knownModel(connection: Server, model: string): ModelInfo {
  const [key, hour] = [JSON.stringify([connection, model]), Math.floor(Date.now() / HOUR_MS)]
  const known = found.get(key)
  const info = known?.hour === hour ? known.info : lookUp(connection, model)
  found.set(key, { info, hour })
  return info
}

function lookUp({ provider = '', baseUrl = '', options }: Server, model: string): ModelInfo {
  // The catalog knows Alibaba's models only through OpenRouter, whose prices are its own.
  if (provider === 'dashscope') {
    const { contextWindow } = lookUp({ provider: 'openrouter' }, `qwen/${model}`)
    return contextWindow ? { contextWindow } : {}
  }
  const where = PROVIDERS[provider] ?? (baseUrl.startsWith('https:') ? { providerApiUrl: baseUrl } : undefined)
  if (!where) return {}
  // Not import(), since those who ask cannot wait.
  const { calcPrice } = createRequire(import.meta.url)('@pydantic/genai-prices') as Prices
  const bare = model.slice(model.lastIndexOf('/') + 1)
  const entry = calcPrice({}, model, where) ?? calcPrice({}, bare, provider === 'openrouter' ? {} : where)
  if (!entry) return {}
  const price = priceOf(entry.model_price, options?.cache === '1h')
  return mergePatch({}, { contextWindow: entry.model.context_window, price })
}

function priceOf(prices: ModelPrice, cachesForAnHour: boolean): ModelInfo['price'] {
  const rates = {
    input: prices.input_mtok,
    cachedInput: prices.cache_read_mtok,
    cacheWrite: (cachesForAnHour && prices.cache_write_1h_mtok) || prices.cache_write_mtok,
    output: prices.output_mtok,
  }
  if (rates.input === undefined || rates.output === undefined) return undefined
  const ratesAbove = (tokens: number): Rates =>
    Object.fromEntries(
      Object.entries(rates).map(([name, rate]) => [
        name,
        typeof rate === 'object' ? (rate.tiers.findLast(({ start }) => start <= tokens)?.price ?? rate.base) : rate,
      ]),
    )
  const starts = Object.values(rates).flatMap(rate =>
    typeof rate === 'object' ? rate.tiers.map(({ start }) => start) : [],
  )
  const tiers = [...new Set(starts)].sort((a, b) => a - b).map(above => ({ above, ...ratesAbove(above) }))
  return { ...ratesAbove(0), ...(tiers.length > 0 && { tiers }) }
}
