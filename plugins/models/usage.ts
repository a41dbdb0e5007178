import type { ModelInfo, ModelRequest, Part, Usage } from './api.ts'
import type { ConnectionConfig } from './connection-config.ts'

export type Tokens = Omit<Usage, 'cost'>

const BYTES_PER_TOKEN = 3.5
const TOKENS_PER_IMAGE = 1000

export function costOf(
  tokens: Tokens & { cacheWriteTokens?: number },
  price: ModelInfo['price'],
  factor: number,
): number | null {
  const tier = price?.tiers?.findLast(({ above }) => tokens.inputTokens > above)
  const { input, output, cachedInput, cacheWrite } = { ...price, ...tier }
  if (input === undefined || output === undefined) return null
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = tokens
  const plain = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens) * input
  const cache = cachedTokens * (cachedInput ?? input) + cacheWriteTokens * (cacheWrite ?? input)
  return ((plain + cache + outputTokens * output) * factor) / 1e6
}

/** Public holidays count as working days, which errs towards the higher price. */
export function priceFactor(offPeak: ConnectionConfig['offPeak'], time: Date): number {
  if (!offPeak) return 1
  const hour = time.getUTCHours() + time.getUTCMinutes() / 60
  const isWeekday = time.getUTCDay() >= 1 && time.getUTCDay() <= 5
  return isWeekday && offPeak.peakHours.some(([from, to]) => hour >= from && hour < to) ? 1 : offPeak.factor
}

/** The server's counts, with an estimate for each one that it left out. */
export function countTokens(
  request: ModelRequest,
  output: readonly Part[],
  reported: Partial<Tokens> = {},
): { tokens: Tokens; estimated: boolean } {
  // No request has zero input: a server that says so did not count.
  const counted = reported.inputTokens === 0 ? {} : reported
  const inputTokens = counted.inputTokens ?? estimateRequest(request)
  const tokens = {
    inputTokens,
    cachedTokens: Math.min(counted.cachedTokens ?? 0, inputTokens),
    outputTokens: counted.outputTokens ?? estimateParts(output),
    reasoningTokens: counted.reasoningTokens ?? 0,
  }
  return { tokens, estimated: counted.inputTokens === undefined || counted.outputTokens === undefined }
}

export function estimateRequest({
  system,
  tools,
  messages,
}: Pick<ModelRequest, 'system' | 'tools'> & { messages: readonly { content: readonly Part[] }[] }): number {
  const preamble = estimateText(system + JSON.stringify(tools))
  return messages.reduce((sum, message) => sum + estimateParts(message.content), preamble)
}

function estimateParts(parts: readonly Part[]): number {
  return parts.reduce((sum, part) => sum + estimatePart(part), 0)
}

function estimatePart(part: Part): number {
  if (part.type === 'image') return TOKENS_PER_IMAGE
  if (part.type === 'opaque') return 0
  return estimateText(part.type === 'call' ? part.name + part.arguments : part.text)
}

function estimateText(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)
}
