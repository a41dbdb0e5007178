import { DscodeError } from '../../lib/errors.ts'
import type { Store } from '../store/api.ts'
import type { Task } from './task.ts'
import { howToGoOn } from './wording.ts'

const migrations = [
  `CREATE TABLE sidecar_tasks (
     project TEXT NOT NULL, name TEXT NOT NULL, host_id TEXT NOT NULL, task TEXT NOT NULL, PRIMARY KEY (project, name)
   ) STRICT;
   CREATE TABLE sidecar_output (
     seq INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL
   ) STRICT;
   CREATE INDEX sidecar_output_by_task ON sidecar_output (project, name, seq)`,
]

/** For the monitor. Codex keeps the whole conversation. */
const KEPT_OUTPUT = 200

interface Row {
  host_id: string
  task: string
}

/** One project's tasks, which every process of the home shares. */
export class Tasks {
  readonly #store: Store
  readonly #project: string

  constructor(store: Store, project: string) {
    store.migrate({ owner: 'sidecar', migrations })
    this.#store = store
    this.#project = project
  }

  /** The latest first. */
  list(): Task[] {
    const rows = this.#store.sql<Row>('SELECT * FROM sidecar_tasks WHERE project = ?').all(this.#project)
    return rows.map(row => this.#read(row)).sort((a, b) => b.updatedAt - a.updatedAt)
  }

  latest(): Task {
    const [task] = this.list()
    if (task) return task
    throw new DscodeError('TASK_UNKNOWN', { message: `There are no tasks in ${this.#project}.` })
  }

  get(name: string): Task {
    const task = this.#find(name)
    if (task) return task
    const hint = '"dscode sidecar --status" lists its tasks, and --cd DIR names another project.'
    throw new DscodeError('TASK_UNKNOWN', { message: `There is no task "${name}" in ${this.#project}.`, hint })
  }

  /** What a new turn would continue. Throws if there may be no such turn. */
  continuedBy({ name, resume }: { name: string; resume: boolean }): Task | undefined {
    const task = resume ? this.get(name) : this.#find(name)
    if (task?.state === 'running') {
      const hint = `Wait for it, or watch it with "dscode sidecar --task-id ${name} --attach".`
      throw new DscodeError('TASK_RUNNING', { message: `The task "${name}" is running.`, hint, exitCode: 3 })
    }
    if (task && resume && !task.threadId) {
      const message = `The task "${name}" ended before Codex had read it, so there is nothing to continue.`
      throw new DscodeError('TASK_NOT_BEGUN', { message, hint: `${howToGoOn(task)}.` })
    }
    if (resume || !task?.threadId) return task
    const hint = 'Add --resume to continue it, or choose another name.'
    throw new DscodeError('TASK_EXISTS', { message: `This project already has a task "${name}".`, hint })
  }

  save(task: Task): void {
    task.updatedAt = Date.now()
    this.#store
      .sql('INSERT OR REPLACE INTO sidecar_tasks VALUES (?, ?, ?, ?)')
      .run(this.#project, task.name, this.#store.hostId, JSON.stringify(task))
  }

  addOutput(name: string, text: string): void {
    const { sql } = this.#store
    sql('INSERT INTO sidecar_output (project, name, text) VALUES (?, ?, ?)').run(this.#project, name, text)
    sql(
      `DELETE FROM sidecar_output WHERE seq IN (
         SELECT seq FROM sidecar_output WHERE project = ? AND name = ? ORDER BY seq DESC LIMIT -1 OFFSET ?)`,
    ).run(this.#project, name, KEPT_OUTPUT)
  }

  output(name: string, after: number): { seq: number; text: string }[] {
    const query = 'SELECT seq, text FROM sidecar_output WHERE project = ? AND name = ? AND seq > ? ORDER BY seq'
    return this.#store.sql<{ seq: number; text: string }>(query).all(this.#project, name, after)
  }

  #find(name: string): Task | undefined {
    const query = 'SELECT * FROM sidecar_tasks WHERE project = ? AND name = ?'
    const row = this.#store.sql<Row>(query).get(this.#project, name)
    return row && this.#read(row)
  }

  #read(row: Row): Task {
    const task: Task = JSON.parse(row.task)
    return task.state === 'running' && !this.#store.isHostAlive(row.host_id) ? { ...task, state: 'interrupted' } : task
  }
}
