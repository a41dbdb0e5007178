import type { Undo } from '../../host/api.ts'
import type { SearchRequest, SearchResult } from '../models/api.ts'

export type { SearchRequest, SearchResult }

/** @experimental What answers `web_search`. */
export interface SearchBackend {
  /** Where queries go. The user is asked about its host, and sees all of it, so it must hold no key. */
  url: string
  /** The best first. dscode filters them by domain, bounds them and marks them as untrusted. A throw fails the call. */
  search(request: SearchRequest): SearchResult[] | Promise<SearchResult[]>
}

/** @experimental It may change in a later release. */
export interface Search {
  /** There can be only one. It wins over SearXNG and over the connection's server. */
  addBackend(backend: SearchBackend): Undo
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    search: Search
  }
}
