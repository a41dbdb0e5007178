import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type { ToolSchema } from '../models/api.ts'
import type {} from '../permissions/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Tool } from '../tools/api.ts'
import type { Search, SearchBackend } from './api.ts'
import { searchTool } from './tool.ts'

const ADDRESS_FORM = 'must be an http:// or https:// URL with no login, such as http://localhost:8888'

export default definePlugin({
  needs: ['tools', 'models'],
  uses: ['permissions'],
  provides: ['search'],
  config: z.strictObject({
    /**
     * The address of a SearXNG server, which may be private and have a port and a path. Redirects are not followed.
     */
    searxng: z.string().trim().refine(isAddress, ADDRESS_FORM).optional(),
    /** The most results of one web search. */
    maxResults: z.int().min(1).max(30).default(10),
    /** How long SearXNG or a plugin may take to search. */
    timeoutSeconds: z.number().positive().max(3600).default(30),
  }),
  setup({ tools, models, permissions }, { searxng, maxResults, timeoutSeconds }) {
    let added: SearchBackend | undefined
    const configured = searxng ? searxngAt(searxng) : undefined

    function backendOf(session: Session): SearchBackend | undefined {
      const own = added ?? configured
      if (own)
        return {
          url: own.url,
          search: async request => (await import('./timed.ts')).searchWithin(timeoutSeconds, own, request),
        }
      const url = models.searchUrl?.(session)
      return url && models.search ? { url, search: models.search } : undefined
    }

    const offered = [searchTool({ backendOf, maxResults }) as Tool]
    tools.addSource(session => {
      // Taking the tool away from a session that turns read-only would cost it the cache. The policy refuses its calls.
      const isOffline = permissions?.preset(session) === 'read-only' && !isInRequests(session)
      return !isOffline && backendOf(session) ? offered : []
    })

    const search: Search = {
      addBackend(backend) {
        if (added)
          throw new Error(`there is already a search backend, for ${added.url}: disable one of the two plugins`)
        if (!isAddress(backend.url)) throw new Error(`a search backend's url ${ADDRESS_FORM}`)
        if (typeof backend.search !== 'function') throw new Error('a search backend needs a search function')
        added = backend
        return () => {
          if (added === backend) added = undefined
        }
      },
    }
    return { search }
  },
})

function isAddress(text: string): boolean {
  return URL.canParse(text) && /^https?:\/\/[^/@]+(\/|$)/i.test(text)
}

/** Takes the address of the instance, or that of its search page. */
function searxngAt(address: string): SearchBackend {
  const endpoint = new URL(address)
  endpoint.pathname = endpoint.pathname.replace(/(\/search)?\/*$/, '/search')
  return {
    url: endpoint.origin + endpoint.pathname,
    search: async request => (await import('./searxng.ts')).askSearxng(endpoint, request),
  }
}

const inRequests = new WeakMap<Session, boolean>()

/** Whether the latest epoch has the tool. An epoch can be large, so the log is read only once. */
function isInRequests(session: Session): boolean {
  const note = (tools: readonly ToolSchema[] = []): void =>
    void inRequests.set(
      session,
      tools.some(({ name }) => name === 'web_search'),
    )
  if (!inRequests.has(session)) {
    note(session.last({ type: 'epoch' })?.data.tools)
    session.subscribe(({ type, data }) => {
      if (type === 'epoch') note(data.tools)
    })
  }
  return inRequests.get(session) === true
}
