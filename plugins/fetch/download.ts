import type { IncomingMessage } from 'node:http'
import { pipeline, type Readable, type Transform } from 'node:stream'
import { MIMEType } from 'node:util'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import type { Resolve } from '../../lib/dial.ts'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { sendRequest } from '../../lib/outbound.ts'

export interface Page {
  status: number
  isHtml: boolean
  text: string
  bytes: number
}

interface Download {
  url: URL
  maxBytes: number
  resolve?: Resolve | undefined
  isMirror: boolean
  signal: AbortSignal
}

const HEADERS = {
  'user-agent': 'dscode',
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
}
const REDIRECTS = [301, 302, 303, 307, 308]
const TEXT_TYPE = /^text\/|[/+-](json|ndjson|xml|yaml|toml|javascript|typescript|sh|sql)$/
const DECOMPRESSORS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
])

/** Makes one request, and follows no redirect. */
export async function download({ url, maxBytes, ...route }: Download): Promise<Page | { location: string }> {
  let response: IncomingMessage | undefined
  try {
    response = await sendRequest({ url, method: 'GET', headers: HEADERS, ...route })
    const { statusCode: status = 502, headers } = response
    if (REDIRECTS.includes(status) && headers.location) return { location: headers.location }
    const type = new MIMEType(headers['content-type'] || 'text/plain')
    if (!TEXT_TYPE.test(type.essence)) throw new Error(`It is ${type.essence.slice(0, 60)}, not text (HTTP ${status}).`)
    const body = await readAtMost(decompressed(response), maxBytes)
    const text = new TextDecoder(type.params.get('charset') ?? 'utf-8').decode(body)
    return { status, isHtml: type.subtype.includes('html'), text, bytes: body.length }
  } catch (error) {
    const message = `Cannot fetch from ${url.host}: ${(messageOf(error) || codeOf(error))?.slice(0, 400)}`
    throw new DscodeError('FETCH_FAILED', { message, cause: error })
  } finally {
    response?.destroy()
  }
}

function decompressed(response: IncomingMessage): Readable {
  const create = DECOMPRESSORS.get(response.headers['content-encoding']?.toLowerCase())
  // The reader of the last stream sees any error.
  return create ? pipeline(response, create(), () => {}) : response
}

async function readAtMost(body: Readable, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body) {
    size += chunk.length
    if (size > maxBytes) throw new Error(`The page is larger than ${maxBytes} bytes. The limit is fetch.maxBytes.`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
