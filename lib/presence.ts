import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, DscodeError } from './errors.ts'
import { prepareHome } from './home.ts'
import { connect, explained, takeLock } from './sqlite.ts'

/** Held in place of a Host's id while a restore replaces the home's files. */
export const RESTORING = 'restore'
/** Exists while a restore moves files, so it outlives one that was cut short and left two states mixed. */
export const unfinishedRestore = (home: string): string => join(home, 'replaced', '.unfinished')

export function refuseHalfRestored(home: string): void {
  if (!existsSync(unfinishedRestore(home))) return
  const hint = 'Nothing is lost: run "dscode restore DIR" again.'
  throw new DscodeError('RESTORE_UNFINISHED', { message: `A restore of ${home} was cut short.`, hint })
}

/**
 * A Host is alive while it holds the lock on its file in `run/`. The system drops that lock however the process ends,
 * and unlike a process id it is never reused and means the same in every container that shares the home.
 */
export class Presence {
  readonly #folder: string

  constructor(home: string) {
    this.#folder = prepareHome(home)
  }

  /** Returns the function that lets go. */
  hold(hostId: string): () => void {
    const file = this.#file(hostId)
    const lock = explained(file, () => takeLock(file))
    return () => {
      rmSync(file, { force: true })
      lock.close()
    }
  }

  isAlive(hostId: string): boolean {
    const file = this.#file(hostId)
    if (!existsSync(file)) return false
    let probe: ReturnType<typeof connect> | undefined
    try {
      probe = connect(file, { timeout: 0, readonly: true })
      probe.pragma('user_version')
    } catch (error) {
      if (codeOf(error) === 'SQLITE_BUSY') return true
      if (existsSync(file)) throw error
    } finally {
      probe?.close()
    }
    rmSync(file, { force: true })
    return false
  }

  /** The ids of the Hosts that are running. Each starts with its process id. */
  living(): string[] {
    const ids = readdirSync(this.#folder).flatMap(name => /^(\d+-\w+)\.lock$/.exec(name)?.[1] ?? [])
    return ids.filter(id => this.isAlive(id))
  }

  #file(hostId: string): string {
    return join(this.#folder, `${hostId}.lock`)
  }
}
