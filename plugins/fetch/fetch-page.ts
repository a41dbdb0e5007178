import { once } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { textOf } from '../../kit/content.ts'
import { hostOf } from '../../lib/address.ts'
import type { Resolve } from '../../lib/dial.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { ToolContext, ToolResult } from '../tools/api.ts'
import { download, type Page } from './download.ts'
import { parseUrl } from './url.ts'

interface FetchOptions {
  timeoutSeconds: number
  maxBytes: number
  resolve?: Resolve | undefined
  /** The hosts that may have a private address. */
  mirrors: string[]
}

const MAX_REDIRECTS = 10

/** Redirects that are being put to the policy, each as a nested call that fetches nothing itself. */
const proposed = new Set<string>()
const keyOf = (url: URL, { session }: ToolContext): string => `${session.id} ${url.href}`

export async function fetchPage(first: URL, context: ToolContext, options: FetchOptions): Promise<ToolResult> {
  const { timeoutSeconds, mirrors, ...request } = options
  if (proposed.has(keyOf(first, context))) return { output: 'Allowed.', details: { summary: 'redirect followed' } }
  const allowedHosts = new Set([hostOf(first)])
  const timed = timeBudget(timeoutSeconds, context.signal)
  let url = first
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = await timed(signal => download({ ...request, url, isMirror: mirrors.includes(hostOf(url)), signal }))
    if (!('location' in answer)) return timed(signal => present(answer, url, signal))
    url = redirectTarget(answer.location, url)
    if (!allowedHosts.has(hostOf(url))) await askToFollow(url, context)
    allowedHosts.add(hostOf(url))
  }
  throw new DscodeError('FETCH_FAILED', { message: `The page redirected more than ${MAX_REDIRECTS} times.` })
}

/** One limit for all the work that it is given. Time in between, such as the user's to answer, is free. */
function timeBudget(seconds: number, stop: AbortSignal) {
  let leftMs = seconds * 1000
  return async <T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> => {
    const started = performance.now()
    const timeout = AbortSignal.timeout(Math.max(0, Math.ceil(leftMs)))
    try {
      return await work(AbortSignal.any([stop, timeout]))
    } catch (error) {
      if (!timeout.aborted) throw error
      const hint = 'The limit is fetch.timeoutSeconds.'
      throw new DscodeError('FETCH_FAILED', { message: `The page took longer than ${seconds} s.`, hint })
    } finally {
      leftMs -= performance.now() - started
    }
  }
}

function redirectTarget(location: string, from: URL): URL {
  try {
    return parseUrl(location, from)
  } catch (error) {
    throw new DscodeError('URL_REFUSED', { message: `A redirect was not followed. ${messageOf(error)}` })
  }
}

async function askToFollow(url: URL, context: ToolContext): Promise<void> {
  const key = keyOf(url, context)
  proposed.add(key)
  const result = await context
    .call({ name: 'web_fetch', arguments: { url: url.href } })
    .finally(() => proposed.delete(key))
  if (result.ok) return
  const message = `The redirect to ${url.origin} was not followed. ${textOf(result.content)}`
  throw new DscodeError('URL_REFUSED', { message })
}

async function present({ status, isHtml, text, bytes }: Page, url: URL, signal: AbortSignal): Promise<ToolResult> {
  const page = untrusted({ source: url.href, text: isHtml ? await toMarkdown(text, url, signal) : text })
  const ok = status >= 200 && status < 300
  const summary = `HTTP ${status}, ${Math.ceil(bytes / 1000)} kB`
  return { ok, output: ok ? page : `HTTP ${status}\n${page}`, details: { summary, url: url.href, status } }
}

/** In a thread of its own, since a page can be built to keep a parser busy for minutes. */
async function toMarkdown(html: string, url: URL, signal: AbortSignal): Promise<string> {
  const worker = new Worker(join(packageRoot, 'dist/entries/html-to-markdown.cjs'), {
    workerData: { html, url: url.href },
    resourceLimits: { maxOldGenerationSizeMb: 512 },
  })
  try {
    const [markdown] = await once(worker, 'message', { signal })
    return markdown
  } catch (error) {
    throw new DscodeError('FETCH_FAILED', { message: `The page could not be turned into text: ${messageOf(error)}` })
  } finally {
    await worker.terminate()
  }
}
