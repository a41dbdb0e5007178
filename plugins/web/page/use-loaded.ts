import { useSignal } from '@preact/signals'
import { useEffect, useRef } from 'preact/hooks'
import { messageOf } from '../../../lib/errors.ts'
import { connection } from './client.ts'

export interface Loaded<Data> {
  data: Data | undefined
  problem: string | undefined
  /** Waits for a change, and then loads again. */
  after(change: Promise<unknown>): Promise<void>
}

/** Loads when `key` changes, after an outage, and again every `everyMs`. */
export function useLoaded<Data>(
  load: () => Promise<Data> | undefined,
  { key, everyMs }: { key?: unknown; everyMs?: number } = {},
): Loaded<Data> {
  const state = useSignal<{ data?: Data; problem?: string }>({})
  const latest = useRef(0)
  async function reload(): Promise<void> {
    const turn = ++latest.current
    const next = await Promise.resolve(load()).then(
      data => ({ data }),
      error => ({ data: state.value.data, problem: messageOf(error) }),
    )
    if (turn === latest.current) state.value = next
  }
  useEffect(() => {
    void reload()
    const timer = everyMs ? setInterval(reload, everyMs) : undefined
    return () => clearInterval(timer)
  }, [key])
  const isOnline = connection.value === 'online'
  const wasOnline = useRef(isOnline)
  useEffect(() => {
    if (isOnline && !wasOnline.current) void reload()
    wasOnline.current = isOnline
  }, [isOnline])
  return {
    data: state.value.data,
    problem: state.value.problem,
    after: change => change.finally(reload).then(() => {}),
  }
}
