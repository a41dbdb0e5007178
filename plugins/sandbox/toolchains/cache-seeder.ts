import { join } from 'node:path'
import { tryRealPath } from '../../../lib/entries.ts'
import type { Environment, ProcessRequest } from '../../processes/api.ts'
import { accessTo } from '../access.ts'
import type { Box } from '../box.ts'
import { entryCommand } from '../folders.ts'
import type { Survey } from '../survey.ts'
import { borrowedFolders, type Cache, knownCaches } from './caches.ts'

interface Occasion {
  command: string
  survey: Survey
  box: Box
  request: ProcessRequest & { env: Environment }
}

/** Lends the user's downloads to the project's cache, once a session for each tool that may be used. */
export class CacheSeeder {
  readonly #waiting = new Set(knownCaches().filter(({ borrows }) => borrows))

  async prepare(occasion: Occasion): Promise<void> {
    const { command, survey } = occasion
    for (const cache of this.#waiting) {
      if (!cache.borrows?.command.test(command) && !survey.manifests.has(cache.borrows?.manifest ?? '')) continue
      this.#waiting.delete(cache)
      if (borrowedFolders(cache).length > 0) await borrow(cache, occasion)
    }
  }
}

/** If it fails, the tool downloads what it lacks. */
async function borrow({ name, users = '' }: Cache, { survey, box, request: { env, signal } }: Occasion): Promise<void> {
  if (accessTo(tryRealPath(users) ?? users, survey.policy) === 'writable') return
  const argv = [...entryCommand('borrow'), name, users, join(box.confinement.cache, name)]
  const { stdout, stderr, exited } = await box.run({ argv, cwd: '/', env, policy: 'sandbox', signal })
  stdout.resume()
  stderr.resume()
  await exited
}
