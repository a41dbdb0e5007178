import { effect, useSignal } from '@preact/signals'
import { useEffect } from 'preact/hooks'
import { messageOf } from '../../../../lib/errors.ts'
import { call, type Output } from '../client.ts'
import type { PageLink } from '../session/page-link.ts'

export type Listing = Output<'changes.list'>

/** Looking at a running turn scans the workspace, and may take this share of the time. */
const MAX_SHARE = 0.25
/** A command changes files without any event, and a failed request is worth another try. */
const AGAIN_MS = 2000

/** The session's changes, loaded again whenever its log has grown. */
export function useChanges(link: PageLink): { listing?: Listing | undefined; problem?: string } {
  const state = useSignal<{ listing?: Listing | undefined; problem?: string }>({})
  useEffect(() => {
    let [isStale, isLoading, isShown] = [false, false, true]
    async function refresh(): Promise<void> {
      isStale = true
      if (isLoading) return
      isLoading = true
      while (isStale && isShown) {
        isStale = false
        const start = Date.now()
        state.value = await call('changes.list', { id: link.id }).then(
          listing => ({ listing }),
          error => ({ listing: state.peek().listing, problem: messageOf(error) }),
        )
        const rest = link.snapshot.peek()?.working ? (Date.now() - start) * (1 / MAX_SHARE - 1) : 0
        await new Promise(resolve => setTimeout(resolve, rest))
      }
      isLoading = false
    }
    let seen: string | undefined
    const unwatch = effect(() => {
      const now = `${link.snapshot.value?.position} ${link.snapshot.value?.working}`
      if (now !== seen) void refresh()
      seen = now
    })
    const timer = setInterval(() => {
      if (!document.hidden && (link.snapshot.peek()?.calls.length || state.peek().problem)) void refresh()
    }, AGAIN_MS)
    return () => {
      isShown = false
      unwatch()
      clearInterval(timer)
    }
  }, [link])
  return state.value
}
