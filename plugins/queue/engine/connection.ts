import { createPostgresBackend, DEFAULT_SCHEMA, type PostgresPoolConfig, Queue } from 'bullmq'
import pg from 'pg'
import { usageError } from '../../../lib/errors.ts'
import { QUEUE_NAME, QUEUE_NAME_RULE } from '../../../lib/queue.ts'
import { within } from '../../../lib/time.ts'
import type { QueueConfig } from '../config.ts'
import { type Address, addressOf } from './address.ts'
import { Outcomes } from './outcomes.ts'

const SCHEMA = DEFAULT_SCHEMA
const CONNECT_MS = 5000
const CLOSE_MS = 300

export interface Connection {
  address: Address
  config: QueueConfig
  /** For a BullMQ worker, which has connections of its own. */
  settings: PostgresPoolConfig
  bull: ReturnType<typeof openBull>
  outcomes: Outcomes
  /** How far this machine's clock is from the database's. BullMQ times its locks by the former. */
  clockSkewMs: number
  close(): Promise<void>
}

export interface Target {
  url: string | undefined
  name: string
  config: QueueConfig
}

/** Makes the tables, if they are not there yet. */
export async function connect({ url, name, config }: Target): Promise<Connection> {
  if (!QUEUE_NAME.test(name)) {
    throw usageError(`"${name}" cannot name a queue.`, `Use ${QUEUE_NAME_RULE}.`)
  }
  const address = addressOf(url)
  // A connection that is cut off raises no error, so every wait has a limit.
  const settings = {
    connectionString: address.url,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: Math.max(CONNECT_MS, (config.lockSeconds * 1000) / 2),
    keepAlive: true,
    max: 2,
  }
  const pool = new pg.Pool({ ...settings, options: `-c search_path=${SCHEMA}` })
  // The pool drops a connection that breaks while idle, and the next query reports what is wrong.
  pool.on('error', () => {})
  try {
    const outcomes = new Outcomes(pool, name)
    await outcomes.prepare(SCHEMA)
    const bull = openBull(name, pool)
    await bull.waitUntilReady()
    const clockSkewMs = await clockSkewOf(pool)
    const end = (): Promise<void> => bull.close().then(() => pool.end())
    const close = async (): Promise<void> => void (await within(CLOSE_MS, end()))
    return { address, config, settings: { ...settings, schema: SCHEMA }, bull, outcomes, clockSkewMs, close }
  } catch (error) {
    void pool.end()
    throw address.explain(error)
  }
}

function openBull(name: string, pool: pg.Pool) {
  // The last two are for the check for stalled jobs, which a reader runs too.
  const options = { connection: pool, maxStalledCount: 0, stalledInterval: 1 }
  return new Queue(name, options, createPostgresBackend).on('error', () => {})
}

async function clockSkewOf(pool: pg.Pool): Promise<number> {
  const before = Date.now()
  const { rows } = await pool.query('SELECT extract(epoch FROM clock_timestamp()) * 1000 AS now')
  const now = Number(rows[0].now)
  return Math.max(0, before - now, now - Date.now())
}
