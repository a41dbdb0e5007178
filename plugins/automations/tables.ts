import { DscodeError } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import type { Automation, Run } from './api.ts'

export const migrations = [
  `CREATE TABLE automations (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, workspace TEXT NOT NULL, prompt TEXT NOT NULL,
    schedule TEXT NOT NULL, options TEXT NOT NULL, status TEXT NOT NULL, enabled_at INTEGER NOT NULL,
    -- When it is next due, and what the clock said when that was worked out.
    next_at INTEGER, planned_at INTEGER,
    created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX automations_by_name ON automations (name) WHERE status != 'retired';
  CREATE INDEX automations_by_next ON automations (next_at);
  CREATE INDEX automations_by_planned ON automations (planned_at);
  CREATE TABLE automation_runs (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, automation_id TEXT NOT NULL REFERENCES automations,
    trigger TEXT NOT NULL, status TEXT NOT NULL, detail TEXT, request_id TEXT, session_id TEXT,
    -- The Host that runs it, or that queued it.
    host_id TEXT NOT NULL,
    tokens INTEGER NOT NULL DEFAULT 0, scheduled_for INTEGER,
    created_at INTEGER NOT NULL, started_at INTEGER, ended_at INTEGER, prompt TEXT NOT NULL, event TEXT,
    UNIQUE (automation_id, request_id)
  ) STRICT;
  CREATE INDEX automation_runs_in_order ON automation_runs (automation_id, seq);
  CREATE INDEX automation_runs_by_start ON automation_runs (automation_id, started_at);
  CREATE INDEX automation_runs_by_status ON automation_runs (status, seq);
  CREATE UNIQUE INDEX automation_runs_never_overlap ON automation_runs (automation_id) WHERE ended_at IS NULL;`,
]

const SELECT_AUTOMATIONS = `SELECT id, name, status, workspace, prompt, schedule, options,
  next_at AS nextRunAt, created_at AS createdAt, updated_at AS updatedAt,
  (SELECT json_object('id', id, 'status', status, 'createdAt', created_at) FROM automation_runs
    WHERE automation_id = automations.id ORDER BY seq DESC LIMIT 1) AS lastRun
  FROM automations`

export const SELECT_RUNS = `SELECT id, automation_id AS automationId, trigger, status, detail, session_id AS sessionId,
  request_id AS requestId, prompt, tokens, scheduled_for AS scheduledFor, created_at AS createdAt,
  started_at AS startedAt, ended_at AS endedAt FROM automation_runs`

type Stored = Omit<Automation, 'schedule' | 'options' | 'lastRun'> & {
  schedule: string
  options: string
  lastRun: string | null
}

/** `clauses` is SQL that follows the table's name. */
export function selectAutomations(store: Store, clauses: string, ...values: unknown[]): Automation[] {
  return store
    .sql<Stored>(`${SELECT_AUTOMATIONS} ${clauses}`)
    .all(...values)
    .map(row => ({
      ...row,
      schedule: JSON.parse(row.schedule),
      options: JSON.parse(row.options),
      lastRun: JSON.parse(row.lastRun ?? 'null'),
    }))
}

/** By id, then by name (a retired one's last), and then by the start of an id. */
export function findAutomation(store: Store, id: string): Automation {
  const [exact] = selectAutomations(store, 'WHERE id = ?', id)
  if (exact) return exact
  const [named] = selectAutomations(store, "WHERE name = ? ORDER BY status = 'retired', created_at DESC LIMIT 1", id)
  if (named) return named
  const [first, second] = id ? selectAutomations(store, 'WHERE instr(id, ?) = 1 LIMIT 2', id) : []
  if (first && !second) return first
  const message = first ? `More than one automation's id starts with "${id}".` : `There is no automation "${id}".`
  throw new DscodeError('AUTOMATION_UNKNOWN', { message, hint: 'See "dscode automation list".' })
}

export function findLiving(store: Store, id: string): Automation {
  const automation = findAutomation(store, id)
  if (automation.status !== 'retired') return automation
  const message = `The automation "${automation.name}" was deleted; only its history is kept.`
  throw new DscodeError('AUTOMATION_RETIRED', { message, hint: 'Create a new one.' })
}

export function runById(store: Store, id: string): Run {
  return store.sql<Run>(`${SELECT_RUNS} WHERE id = ?`).get(id) as Run
}
