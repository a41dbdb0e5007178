import { roundDollars } from '../../lib/dollars.ts'
import type { Store } from '../store/api.ts'
import type { Trial } from './model.ts'

const migrations = [
  `CREATE TABLE eval_trials (
     key TEXT PRIMARY KEY,
     run TEXT NOT NULL,
     spent REAL NOT NULL DEFAULT 0,
     fault TEXT,
     result TEXT
   ) STRICT;
   CREATE INDEX eval_trials_by_run ON eval_trials (run)`,
]

/** What ended a trial's work and is not the set-up's doing. */
export interface Fault {
  /** `provider`: it may pass. `fatal`: every trial would meet it. `budget`: one for more than this trial is spent. */
  kind: 'provider' | 'fatal' | 'budget'
  message: string
}

/**
 * What evaluations have found and spent, by each trial's key. The process of a trial writes its own spending, with the
 * event that causes it, so that a budget holds across processes and after any of them is killed.
 */
export class Results {
  readonly #store: Store

  constructor(store: Store) {
    store.migrate({ owner: 'eval-trials', migrations })
    this.#store = store
  }

  /** Makes these trials part of a run, with all that they have spent in earlier ones. */
  enrol({ run, keys, afresh }: { run: string; keys: string[]; afresh: boolean }): void {
    const insert = afresh
      ? this.#store.sql('REPLACE INTO eval_trials (key, run) VALUES (?, ?)')
      : this.#store.sql('INSERT INTO eval_trials (key, run) VALUES (?, ?) ON CONFLICT DO UPDATE SET run = excluded.run')
    this.#store.transaction(() => {
      for (const key of keys) insert.run(key, run)
    })
  }

  /** In US dollars, with the trials that were cut short. */
  spent(run: string): number {
    return this.#store.sql<number>('SELECT total(spent) FROM eval_trials WHERE run = ?').pluck().get(run) ?? 0
  }

  charge(key: string, cost: number): void {
    this.#store.sql('UPDATE eval_trials SET spent = spent + ? WHERE key = ?').run(cost, key)
  }

  result(key: string): Trial | undefined {
    return this.#read('result', key)
  }

  keep(key: string, trial: Trial): void {
    this.#write('result', key, trial)
  }

  fault(key: string): Fault | undefined {
    return this.#read('fault', key)
  }

  setFault(key: string, fault: Fault | undefined): void {
    this.#write('fault', key, fault)
  }

  #read<Value>(column: 'result' | 'fault', key: string): Value | undefined {
    const text = this.#store.sql<string | null>(`SELECT ${column} FROM eval_trials WHERE key = ?`).pluck().get(key)
    return text ? JSON.parse(text) : undefined
  }

  #write(column: 'result' | 'fault', key: string, value: object | undefined): void {
    this.#store.sql(`UPDATE eval_trials SET ${column} = ? WHERE key = ?`).run(value ? JSON.stringify(value) : null, key)
  }
}

export function budgetSpent({ spent, maxCost }: { spent: number; maxCost: number }): string | undefined {
  if (spent < maxCost) return undefined
  return `The budget of $${maxCost} is spent (${roundDollars(spent)}). To go on, raise --max-cost.`
}
