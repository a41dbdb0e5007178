import type { HostService } from '../../../host/api.ts'
import { ON_DISK } from '../../../lib/prompt-file.ts'
import type { Store } from '../../store/api.ts'
import type { TextReview } from '../api.ts'
import type { Review } from './review.ts'
import { hasReviewWork } from './tables.ts'

export interface LazyReview {
  service: TextReview
  /** With every open check around the folder made. Undefined if nothing anywhere is unreviewed or exposed. */
  current(folder: string): Promise<Review | undefined>
  /** Once `current` or the service has given it out. */
  loaded(): Review | undefined
}

export function lazyReview(deps: { store: Store; host: HostService }): LazyReview {
  let review: Review | undefined

  async function load(): Promise<Review> {
    const { Review } = await import('./review.ts')
    review ??= new Review(deps)
    return review
  }

  async function current(folder: string): Promise<Review | undefined> {
    if (!hasReviewWork(deps.store)) return undefined
    const loaded = await load()
    loaded.watch.catchUp(folder)
    return loaded
  }

  const service: TextReview = {
    acceptedFiles: async folder => (await current(folder))?.acceptedFiles(folder) ?? ON_DISK,
    pending: async folder => (await current(folder))?.pending(folder) ?? [],
    reviewer: load,
    forgetFolder: async folder => new (await import('./ledger.ts')).Ledger(deps.store, deps.host).forgetFolder(folder),
  }
  return { service, current, loaded: () => review }
}
