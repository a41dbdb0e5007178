import { text as readText } from 'node:stream/consumers'
import * as z from 'zod'
import { bounded } from '../../lib/bounded-stream.ts'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { sendRequest } from '../../lib/outbound.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import type { SearchRequest, SearchResult } from './api.ts'

const HEADERS = { 'user-agent': 'dscode', accept: 'application/json' }
const CHECK_ADDRESS = 'Check the address in search.searxng.'
const FIXES: Record<number, string> = {
  403: 'Its JSON format is probably off: add "json" to search.formats in its settings.yml, and restart it.',
  429: 'Its limiter takes dscode for a bot: set server.limiter to false in its settings.yml, or pass your address in limiter.toml.',
}

const text = z.string().catch('')
const answer = z.object({
  results: z.array(z.object({ url: text, title: text, content: text, publishedDate: text })),
  unresponsive_engines: z.array(z.array(z.string())).catch([]),
})

export async function askSearxng(
  endpoint: URL,
  { query, allowedDomains, signal }: SearchRequest,
): Promise<SearchResult[]> {
  const url = new URL(endpoint)
  const sites = allowedDomains.map(domain => `site:${domain}`).join(' OR ')
  url.searchParams.set('q', `${query} ${sites}`.trim())
  url.searchParams.set('format', 'json')
  const failed = (what: string, hint: string): DscodeError =>
    new DscodeError('SEARCH_FAILED', { message: `SearXNG at ${url.origin} ${what}.`, hint })

  const { status, body } = await get(url, signal).catch(error => {
    const cause = (messageOf(error) || codeOf(error))?.replace(/\.$/, '')
    throw failed(`gave no answer: ${cause}`, `See that it is running. ${CHECK_ADDRESS}`)
  })
  if (status >= 300 && status < 400) {
    throw failed(
      'answered with a redirect, which is not followed',
      `A word that starts with "!!" asks for one. ${CHECK_ADDRESS}`,
    )
  }
  if (status !== 200) throw failed(`answered HTTP ${status}`, FIXES[status] ?? CHECK_ADDRESS)
  const { results, unresponsive_engines: down } = read(body) ?? {}
  if (!results) throw failed('did not answer with its results as JSON', CHECK_ADDRESS)
  if (results.length === 0 && down?.length) {
    const engines = oneLine(plainText(down.map(engine => engine.join(': ')).join(', ')), 300)
    throw failed(`found nothing, and these of its engines failed: ${engines}`, 'Try again later.')
  }
  return results.map(({ url, title, content, publishedDate }) => ({
    url,
    title,
    excerpt: content,
    age: publishedDate.slice(0, 10),
  }))
}

async function get(url: URL, signal: AbortSignal): Promise<{ status: number; body: string }> {
  // Only the user's own config can name this address, so it may be a private one.
  const response = await sendRequest({ url, method: 'GET', headers: HEADERS, isMirror: true, signal })
  try {
    const body = await readText(bounded(response, { source: 'It', unit: 'body', megabytes: 5 }))
    return { status: response.statusCode ?? 502, body }
  } finally {
    response.destroy()
  }
}

function read(body: string): z.output<typeof answer> | undefined {
  try {
    return answer.parse(JSON.parse(body))
  } catch {
    return undefined
  }
}
