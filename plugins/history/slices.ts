import { setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '../store/api.ts'

const WORK_MS = 25
const PAUSE_MS = 10

/** Does a long job in short transactions, so that running turns can still write. `work` yields where it may pause. */
export async function inSlices(store: Store, work: Iterator<void>): Promise<void> {
  function slice(): boolean {
    for (const end = performance.now() + WORK_MS; performance.now() < end; ) if (work.next().done) return true
    return false
  }
  while (!store.transaction(slice)) await sleep(PAUSE_MS)
}
