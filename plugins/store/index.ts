import { randomUUID } from 'node:crypto'
import type { Database, Statement } from 'better-sqlite3'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { DscodeError } from '../../lib/errors.ts'
import { Presence, RESTORING, refuseHalfRestored } from '../../lib/presence.ts'
import { explained, tooNew } from '../../lib/sqlite.ts'
import type { Store } from './api.ts'
import { openDatabase } from './open.ts'

export default definePlugin({
  provides: ['store'],
  config: z.strictObject({
    /**
     * With `normal`, what is stored survives a crash of dscode. `full` syncs each commit, to survive a power cut too.
     */
    synchronous: z.enum(['normal', 'full']).default('normal'),
  }),
  async setup({ host, onDispose }, config) {
    const presence = new Presence(host.home)
    const hostId = `${process.pid}-${randomUUID().slice(0, 8)}`
    onDispose(presence.hold(hostId))
    // A restore takes its lock and then looks for Hosts, so one of the two always sees the other.
    if (presence.isAlive(RESTORING)) {
      throw new DscodeError('RESTORING', { message: 'A backup is being restored.', hint: 'Try again when it is done.' })
    }
    refuseHalfRestored(host.home)
    const database = await openDatabase(host.home, config.synchronous)
    onDispose(() => database.close())
    return { store: { ...access(database), hostId, isHostAlive: id => id === hostId || presence.isAlive(id) } }
  },
})

function access(database: Database): Omit<Store, 'hostId' | 'isHostAlive'> {
  const statements = new Map<string, Statement>()
  const atomically = database.transaction((work: () => unknown) => work())

  /** Any statement may be the first to meet a damaged page or a full disk. */
  function prepare(source: string): Statement {
    const statement = explained(database.name, () => database.prepare(source))
    for (const method of ['get', 'all', 'run'] as const) {
      const execute = statement[method].bind(statement)
      Object.assign(statement, {
        [method]: (...values: unknown[]) => explained(database.name, () => execute(...values)),
      })
    }
    return statement
  }

  function sql<Result>(source: string): Statement<unknown[], Result> {
    const statement = statements.get(source) ?? prepare(source)
    statements.set(source, statement)
    return statement as Statement<unknown[], Result>
  }

  const transaction = <T>(work: () => T): T => explained(database.name, () => atomically.immediate(work) as T)

  const migrate: Store['migrate'] = ({ owner, migrations }) => {
    const storedVersion = (): number => {
      const version = sql<number>('SELECT version FROM migrations WHERE owner = ?').pluck().get(owner) ?? 0
      if (version > migrations.length) throw tooNew(database.name)
      return version
    }
    if (storedVersion() === migrations.length) return
    transaction(() => {
      // Read again under the lock, as another process may just have done it.
      for (const migration of migrations.slice(storedVersion())) {
        if (typeof migration === 'string') database.exec(migration)
        else migration(database)
      }
      sql('INSERT OR REPLACE INTO migrations VALUES (?, ?)').run(owner, migrations.length)
    })
  }

  return { database, sql, transaction, migrate }
}
