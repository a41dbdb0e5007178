import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, readdirSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { PipePool } from '../../../lib/pipe-pool.ts'
import { endProcessTrees, makeExpendable, trySignal } from '../../../lib/process-tree.ts'
import type { StartMessage } from './channel.ts'

export interface Child {
  process: ChildProcess
  stdout: Readable
  stderr: Readable
  /** The value of the variable that its descendants inherit. */
  mark: string
}

const PRUNE_MS = 1000
/** In a process namespace of its own, the supervisor comes right after the namespace's init. */
export const SEES_ONLY_ITS_OWN = process.platform === 'linux' && process.pid === 2

/** The supervisor's processes, each in a group of its own. */
export class Children {
  /** Unlike that of any other sandbox, since the Host looks for it among all the machine's processes. */
  readonly variable = `DSCODE_OWNER_BOX_${process.hrtime.bigint().toString(36).toUpperCase()}_${process.pid}`
  readonly #pipes = new PipePool()
  /** The groups that still have members, by mark. */
  readonly #groups = new Map<string, number>()
  #spare: { key: string; child: Child } | undefined
  #count = 0
  readonly ready: Promise<void> = this.#pipes.prepare()

  constructor() {
    setInterval(() => this.#forgetEmptyGroups(), PRUNE_MS).unref()
  }

  async start(message: StartMessage): Promise<Child> {
    const spare = this.#spare
    if (!spare || !message.waitsForStdin) return this.#spawn(message)
    this.#spare = undefined
    if (spare.key === JSON.stringify(message)) return spare.child
    discard(spare.child)
    return this.#spawn(message)
  }

  /** Starts the next such process ahead, while the model thinks: forking is most of what a short command costs. */
  async prepare(message: StartMessage): Promise<void> {
    if (this.#spare) return
    const child = await this.#spawn(message).catch(() => undefined)
    if (!child) return
    if (this.#spare) return discard(child)
    this.#spare = { key: JSON.stringify(message), child }
    child.process.once('exit', () => {
      if (this.#spare?.child !== child) return
      this.#spare = undefined
      discard(child)
    })
  }

  /** Whether it is certain that no command has a process left. */
  isIdle(): boolean {
    if (!SEES_ONLY_ITS_OWN) return false
    const own = [1, process.pid, this.#spare?.child.process.pid]
    return readdirSync('/proc').every(name => !/^\d/.test(name) || own.includes(Number(name)))
  }

  /** Whether no command is known to have a process left. */
  isQuiet(): boolean {
    if (SEES_ONLY_ITS_OWN) return this.isIdle()
    this.#forgetEmptyGroups()
    return [...this.#groups.keys()].every(mark => mark === this.#spare?.child.mark)
  }

  /** Without marks, ends everything. */
  end(marks?: ReadonlySet<string>): Promise<void> {
    this.#forgetEmptyGroups()
    const groups = [...this.#groups].filter(([mark]) => marks?.has(mark) ?? true).map(([, group]) => group)
    return endProcessTrees({ groups, variable: this.variable, values: marks })
  }

  async #spawn({ argv: [program = '', ...args], cwd, env, stdin, reopenableStdout }: StartMessage): Promise<Child> {
    const pipe = reopenableStdout ? await this.#pipes.open() : undefined
    const mark = String(++this.#count)
    try {
      const child = spawn(program, args, {
        cwd,
        env: { ...env, [this.variable]: mark },
        stdio: [stdin ?? 'ignore', pipe?.writer ?? 'pipe', 'pipe'],
        detached: true,
      })
      if (child.pid === undefined) throw (await once(child, 'error'))[0]
      makeExpendable(child.pid)
      this.#groups.set(mark, child.pid)
      child.stdin?.on('error', () => {})
      child.once('exit', () => this.#forgetEmptyGroups())
      const stdout = pipe?.reader ?? (child.stdout as Readable)
      return { process: child, stdout, stderr: child.stderr as Readable, mark }
    } catch (error) {
      pipe?.reader.destroy()
      throw error
    } finally {
      if (pipe) closeSync(pipe.writer)
    }
  }

  /** An empty group's number may go to another command. */
  #forgetEmptyGroups(): void {
    for (const [mark, group] of this.#groups) if (!trySignal(-group, 0)) this.#groups.delete(mark)
  }
}

function discard(child: Child): void {
  child.process.kill('SIGKILL')
  child.stdout.resume()
  child.stderr.resume()
}
