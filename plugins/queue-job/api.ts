/** What a worker tells each job's Host. */
export interface JobConfig {
  /** Each as `CONNECTION/ID`. An empty one stands for the default. */
  models: string[]
  /** Real paths that lead to the queue's database. */
  hidden: string[]
}
