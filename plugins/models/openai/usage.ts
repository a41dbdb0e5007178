import type { AdapterReply } from '../api.ts'
import { asCount, asRecord } from '../json.ts'

const TICKS_PER_DOLLAR = 1e10

/** Usage in either of OpenAI's protocols, with what other providers add to it. */
export function readUsage(usage: Record<string, unknown>): AdapterReply['usage'] {
  const input = asRecord(usage.prompt_tokens_details ?? usage.input_tokens_details)
  const output = asRecord(usage.completion_tokens_details ?? usage.output_tokens_details)
  const inputTokens = asCount(usage.prompt_tokens ?? usage.input_tokens)
  const stated = asCount(usage.completion_tokens ?? usage.output_tokens)
  // xAI and Gemini count reasoning in the total alone.
  const rest = (asCount(usage.total_tokens) ?? 0) - (inputTokens ?? Number.POSITIVE_INFINITY)
  const cacheWriteTokens = asCount(input.cache_write_tokens ?? usage.cache_creation_input_tokens)
  const cost = costIn(usage)
  return {
    inputTokens,
    cachedTokens: asCount(usage.prompt_cache_hit_tokens ?? input.cached_tokens ?? usage.cached_tokens),
    outputTokens: stated === undefined ? undefined : Math.max(stated, rest),
    reasoningTokens: asCount(output.reasoning_tokens),
    ...(cacheWriteTokens !== undefined && { cacheWriteTokens }),
    ...(cost !== undefined && { cost }),
  }
}

function costIn(usage: Record<string, unknown>): number | undefined {
  const ticks = asCount(usage.cost_in_usd_ticks)
  if (ticks !== undefined) return ticks / TICKS_PER_DOLLAR
  const cost = asCount(asRecord(usage.cost).total_cost ?? usage.cost ?? usage.estimated_cost)
  // With the user's own key, OpenRouter's cost is only its fee.
  const upstream = usage.is_byok ? asCount(asRecord(usage.cost_details).upstream_inference_cost) : undefined
  return cost === undefined ? undefined : cost + (upstream ?? 0)
}
