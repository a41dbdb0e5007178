import { once } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { packageRoot } from '../../lib/package-root.ts'
import type { Problem } from '../../lib/problems.ts'
import type { Language } from './languages.ts'

export interface Job {
  path: string
  language: Language
  before: string
  after: string
}

export interface Finding {
  path: string
  problems: Problem[]
}

const IDLE_MS = 120_000

/** Parsers run in a thread, which can be ended when a file is too much for one. */
export class ParserThread {
  #worker: Worker | undefined
  #idle: NodeJS.Timeout | undefined
  #turn: Promise<unknown> = Promise.resolve()

  /** The new errors of as many files as could be parsed in time. */
  check(jobs: Job[], ms: number): Promise<Finding[]> {
    const checking = this.#turn.then(() => this.#check(jobs, AbortSignal.timeout(ms)))
    this.#turn = checking
    return checking
  }

  stop(): void {
    clearTimeout(this.#idle)
    void this.#worker?.terminate()
    this.#worker = undefined
  }

  async #check(jobs: Job[], signal: AbortSignal): Promise<Finding[]> {
    clearTimeout(this.#idle)
    const findings: Finding[] = []
    for (const job of jobs) {
      if (signal.aborted) break
      try {
        this.#worker ??= startWorker()
        this.#worker.postMessage(job)
        const [problems] = await once(this.#worker, 'message', { signal })
        findings.push({ path: job.path, problems })
      } catch {
        // A parser that has run out of time, stack or memory is not fit for the next file.
        this.stop()
      }
    }
    this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref()
    return findings
  }
}

function startWorker(): Worker {
  const worker = new Worker(join(packageRoot, 'dist/entries/syntax.cjs'), {
    workerData: join(packageRoot, 'dist/parsers'),
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 512 },
    // A parser's dying words must not reach the terminal.
    stderr: true,
  })
  worker.on('error', () => {}).unref()
  return worker
}
