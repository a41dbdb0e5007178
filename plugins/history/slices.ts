import { setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '../store/api.ts'

const WORK_MS = 25

/** Does a long job in short transactions, so that running turns can still write. `work` yields where it may pause. */
export async function inSlices(store: Store, work: Iterator<void>): Promise<void> {
  function slice(): boolean {
    for (const end = performance.now() + WORK_MS; performance.now() < end; ) if (work.next().done) return true
    return false
  }
  for (let started = performance.now(); !store.transaction(slice); started = performance.now()) {
    // Other writers poll for the lock, so it must be free for a fair share of the time.
    await sleep((performance.now() - started) / 3)
  }
}
