import { DscodeError } from '../../lib/errors.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { SearchBackend, SearchRequest, SearchResult } from './api.ts'

/** Ends at the limit or at a stop, even if the backend ignores its signal. */
export async function searchWithin(
  seconds: number,
  backend: SearchBackend,
  request: SearchRequest,
): Promise<SearchResult[]> {
  const timeout = AbortSignal.timeout(Math.ceil(seconds * 1000))
  const signal = AbortSignal.any([request.signal, timeout])
  try {
    return await unlessAborted(signal, Promise.resolve(backend.search({ ...request, signal })))
  } catch (error) {
    if (!timeout.aborted) throw error
    const hint = 'The limit is search.timeoutSeconds.'
    throw new DscodeError('SEARCH_FAILED', { message: `${backend.url} took longer than ${seconds} s.`, hint })
  }
}
