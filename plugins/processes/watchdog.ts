import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { packageRoot } from '../../lib/package-root.ts'

const REAPER = join(packageRoot, 'dist/entries/reaper.cjs')

// A small shell does the waiting. Node is only paid for once the Host has died.
const SCRIPT = `trap '' HUP INT TERM; while read -r line; do groups=$line; done; exec "$@" $groups`

/** A process outside the Host, which learns of the Host's death from its pipe closing and then runs the reaper. */
export class Watchdog {
  readonly #variable: string
  #child: ChildProcess | undefined

  constructor(variable: string) {
    this.#variable = variable
  }

  /** Does nothing while it runs, and replaces one that was killed. */
  start(): void {
    if (this.#child) return
    const child = spawn('/bin/sh', ['-c', SCRIPT, 'dscode-watchdog', process.execPath, REAPER, this.#variable], {
      cwd: '/',
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    })
    const forget = (): void => {
      this.#child = undefined
    }
    child.on('error', forget).on('exit', forget).unref()
    child.stdin?.on('error', () => {})
    this.#child = child
  }

  /** Replaces the list of process groups to end. */
  watch(groups: readonly number[]): void {
    this.#child?.stdin?.write(`${groups.join(' ')}\n`)
  }

  /** Settles once it has gone. */
  async dismiss(): Promise<void> {
    const child = this.#child
    if (!child?.kill('SIGKILL')) return
    child.ref()
    await once(child, 'close')
  }
}
