import { assertSchemaCompatibility, LATEST_SCHEMA_VERSION, MIGRATION_ADVISORY_LOCK_KEY, runMigrations } from 'bullmq'
import type pg from 'pg'
import type { ArtifactName, Artifacts } from '../api.ts'
import { FORMAT, type Outcome } from './format.ts'

const TRANSFER_MS = 300_000

// BullMQ reads a job whole, so what is large has a table of its own. Its rows go when BullMQ removes their job.
const TABLE = `CREATE TABLE IF NOT EXISTS dscode_outcome (
  queue text NOT NULL,
  key text NOT NULL,
  outcome text NOT NULL,
  patch bytea,
  log bytea,
  expires_at bigint,
  PRIMARY KEY (queue, key),
  FOREIGN KEY (queue, key) REFERENCES job (queue, id) ON DELETE CASCADE
)`

/** How each run ended, with its patch and log. The first word on a run is the last: nothing overwrites it. */
export class Outcomes {
  readonly #pool: pg.Pool
  readonly #queue: string

  constructor(pool: pg.Pool, queue: string) {
    this.#pool = pool
    this.#queue = queue
  }

  /** BullMQ's tables and this one. */
  async prepare(schema: string): Promise<void> {
    const client = await this.#pool.connect()
    client.on('error', () => {})
    try {
      if (await isCurrent(client, schema)) return
      await runMigrations(client, schema)
      await client.query(`SELECT pg_advisory_xact_lock(${MIGRATION_ADVISORY_LOCK_KEY}, 0); ${TABLE}`)
    } finally {
      client.release()
    }
  }

  async write(key: string, outcome: Outcome, { patch, log }: Artifacts = {}): Promise<void> {
    const stored = JSON.stringify({ format: FORMAT, ...outcome })
    const text = 'INSERT INTO dscode_outcome VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING'
    await this.#transfer(text, [this.#queue, key, stored, patch, log, outcome.expiresAt])
  }

  /** As stored, by key. */
  async read(keys: string[]): Promise<Map<string, string>> {
    const text = 'SELECT key, outcome FROM dscode_outcome WHERE queue = $1 AND key = ANY($2)'
    const { rows } = await this.#pool.query(text, [this.#queue, keys])
    return new Map(rows.map(({ key, outcome }) => [key, outcome]))
  }

  async artifact(key: string, name: ArtifactName): Promise<Buffer | undefined> {
    const text = `SELECT ${name === 'patch' ? 'patch' : 'log'} AS bytes FROM dscode_outcome WHERE queue = $1 AND key = $2`
    return (await this.#transfer(text, [this.#queue, key])).rows[0]?.bytes ?? undefined
  }

  async dropExpiredArtifacts(): Promise<void> {
    const text = 'UPDATE dscode_outcome SET patch = NULL, log = NULL, expires_at = NULL WHERE expires_at < $1'
    await this.#pool.query(text, [Date.now()])
  }

  #transfer(text: string, values: unknown[]): Promise<pg.QueryResult> {
    const query = { text, values, query_timeout: TRANSFER_MS }
    return this.#pool.query(query)
  }
}

/** Migrating locks a table and needs the right to create, so it is not done at every start. */
async function isCurrent(client: pg.PoolClient, schema: string): Promise<boolean> {
  const { rows } = await client.query("SELECT to_regclass('dscode_outcome') AS name")
  return rows[0].name !== null && (await assertSchemaCompatibility(client, schema)) >= LATEST_SCHEMA_VERSION
}
