// Neither DeepSeek nor Anthropic has an endpoint for search. It is a tool that their servers run inside a model request.
import { codeOf, DscodeError, messageOf } from '../../../lib/errors.ts'
import { asList } from '../../../lib/records.ts'
import { readOptions } from '../adapter-options.ts'
import type { AdapterReply, Ask, Attempt, ModelChoice, SearchRequest, SearchResult } from '../api.ts'
import { failure } from '../failures.ts'
import { asRecord, asText, parseJson } from '../json.ts'
import type { Route } from '../router.ts'
import { streamMessage } from './client.ts'
import { paidFinish, readMessage } from './message.ts'
import { messagesOptions } from './options.ts'

type Block = Record<string, unknown>

interface Server {
  choice: ModelChoice
  url: string
  askOne(ask: Ask, detour: (route: Route) => Route): Promise<unknown>
}

/** What the server has sent so far, over all the requests of one search. */
interface Progress {
  blocks: Block[]
  isPaused: boolean
}

const SYSTEM =
  'Run one web search for the query that you are given, word for word. Then give one short sentence on each useful ' +
  'result, and cite it. Never answer from memory.'
const MAX_TOKENS = 4096
const MAX_REQUESTS = 3
/** US dollars for one search, as @pydantic/genai-prices lists it. That catalog has no fee for DeepSeek. */
const FEES: Record<string, number> = { anthropic: 0.01 }
const PASSING_ERRORS = ['too_many_requests', 'unavailable']

export async function searchOnServer(search: SearchRequest, { choice, url, askOne }: Server): Promise<SearchResult[]> {
  const { session, signal, query } = search
  const { connection, model } = choice
  const messages = [
    { role: 'user' as const, content: [{ type: 'text' as const, text: `Search the web for: ${query}` }] },
  ]
  const request = { connection, model, system: SYSTEM, tools: [], messages, maxTokens: MAX_TOKENS }
  const progress: Progress = { blocks: [], isPaused: false }
  const detour = (route: Route): Route => ({
    ...route,
    connection: { ...route.connection, baseUrl: url.replace(/\/messages$/, '') },
    adapter: { name: 'search', ask: attempt => exchange(attempt, search, progress) },
  })
  const otherwise = `If ${url} cannot search, set search.searxng, or models.connections.${connection}.search to false.`

  for (let sent = 0; sent < MAX_REQUESTS && (sent === 0 || progress.isPaused); sent++) {
    await askOne({ session, purpose: 'search', actor: 'plugin:search', request, signal }, detour).catch(error => {
      const isRefused = codeOf(error) === 'MODEL_UNKNOWN' || [400, 403, 422].includes(Number(asRecord(error).status))
      throw isRefused ? new DscodeError('SEARCH_FAILED', { message: `${messageOf(error)} ${otherwise}` }) : error
    })
    if (outcomesIn(progress.blocks).some(hasRun)) return resultsIn(progress.blocks)
  }
  const why = progress.isPaused ? `paused ${MAX_REQUESTS} times` : 'answered without searching'
  throw new DscodeError('SEARCH_FAILED', { message: `The search did not run: ${connection} ${why}. ${otherwise}` })
}

async function exchange(attempt: Attempt, search: SearchRequest, progress: Progress): Promise<AdapterReply> {
  const { connection } = attempt
  const { adapter, provider = '', apiKey } = connection
  // Another adapter's options are for another protocol.
  const options = await readOptions(
    messagesOptions,
    adapter === 'anthropic' ? connection : { ...connection, options: {} },
  )
  // A gateway may know only the header that it gets with this connection's other requests.
  const usesBearer = apiKey && adapter !== 'anthropic' && provider !== 'anthropic'
  const headers = usesBearer ? { authorization: `Bearer ${apiKey}` } : undefined
  const { thinking: _, ...extra } = options.body
  const body = { ...extra, ...encodeSearch(attempt, search, progress) }
  const message = await readMessage(attempt, streamMessage(attempt, body, headers))

  const blocks = message.drafts.map(({ block, json }): Block => ({ ...block, ...(json && { input: parseJson(json) }) }))
  const outcomes = outcomesIn(blocks)
  const searches = outcomes.filter(hasRun).length
  const usage = { ...message.usage, fee: (message.searches ?? searches) * (FEES[provider] ?? 0) }
  const isPaused = message.stopReason === 'pause_turn'
  // Results that have come are paid for, however the reply then ended.
  if (searches === 0 && outcomes[0]) throw searchError(outcomes[0], usage)
  if (searches === 0 && !isPaused) paidFinish(message.stopReason, options, usage)
  Object.assign(progress, { blocks: [...progress.blocks, ...blocks], isPaused })
  // A reply with no text would be retried as empty.
  const text = blocks.map(block => asText(block.text)).join('')
  return { content: [{ type: 'text', text: text.trim() || message.stopReason }], finish: 'stop', usage }
}

function encodeSearch(
  { request }: Attempt,
  { allowedDomains, blockedDomains }: SearchRequest,
  { blocks }: Progress,
): object {
  // The API takes only one of the two lists.
  const domains =
    allowedDomains.length > 0
      ? { allowed_domains: allowedDomains }
      : blockedDomains.length > 0 && { blocked_domains: blockedDomains }
  return {
    model: request.model,
    stream: true,
    max_tokens: request.maxTokens,
    system: request.system,
    tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 1, ...domains }],
    // A paused reply goes on when it is sent back.
    messages: [...request.messages, ...(blocks.length > 0 ? [{ role: 'assistant', content: blocks }] : [])],
  }
}

/** For each search that the model tried, its results or its one error. */
function outcomesIn(blocks: Block[]): Block[][] {
  return blocks
    .filter(({ type }) => type === 'web_search_tool_result')
    .map(({ content }) => [content].flat().map(asRecord))
}

function hasRun(outcome: Block[]): boolean {
  return outcome[0]?.type !== 'web_search_tool_result_error'
}

function searchError([error]: Block[], usage: AdapterReply['usage']): Error {
  const code = asText(error?.error_code)
  return failure(`its web search ended with the error ${code}`, { retryable: PASSING_ERRORS.includes(code), usage })
}

/** A result's own text is encrypted, so its excerpt is what the reply quotes of it. The model's words are left out. */
function resultsIn(blocks: Block[]): SearchResult[] {
  const quotes = new Map<unknown, Set<string>>()
  for (const { url, cited_text } of blocks.flatMap(({ citations }) => asList(citations).map(asRecord))) {
    quotes.set(url, (quotes.get(url) ?? new Set<string>()).add(asText(cited_text)))
  }
  return outcomesIn(blocks)
    .filter(hasRun)
    .flat()
    .map(({ url, title, page_age }) => ({
      url: asText(url),
      title: asText(title),
      age: asText(page_age),
      excerpt: [...(quotes.get(url) ?? [])].join(' … '),
    }))
}
