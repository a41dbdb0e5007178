import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, existsSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'
import { PipePool } from '../../lib/pipe-pool.ts'
import { makeExpendable } from '../../lib/process-tree.ts'
import type { Session } from '../sessions/api.ts'
import type { Environment, ProcessExit, ProcessRequest, RunningProcess } from './api.ts'
import { Tracker } from './tracker.ts'

/** Starts processes with the user's own rights. */
export class HostLauncher {
  readonly #tracker = new Tracker()
  readonly #pipes = new PipePool()
  readonly #lifetime: AbortSignal

  constructor(lifetime: AbortSignal) {
    this.#lifetime = lifetime
  }

  async start(request: ProcessRequest & { env: Environment }): Promise<RunningProcess> {
    const pipe = request.reopenableStdout ? await this.#pipes.open() : undefined
    const [program = '', ...args] = request.argv
    let child: ChildProcess
    let id: string
    try {
      // Nothing is awaited between these checks and `adopt`, so no stop can slip in between.
      this.#lifetime.throwIfAborted()
      request.signal?.throwIfAborted()
      if (request.session?.closed) throw new Error('The session has closed, so no process can start in it.')
      id = this.#tracker.nextId()
      child = spawn(program, args, {
        cwd: request.cwd,
        env: { ...request.env, [this.#tracker.variable]: id },
        stdio: [request.stdin ?? 'ignore', pipe?.writer ?? 'pipe', 'pipe'],
        // A session of its own: a new process group, and no terminal to read from.
        detached: true,
      })
      if (child.pid === undefined) throw (await once(child, 'error'))[0]
    } catch (error) {
      pipe?.reader.destroy()
      throw error instanceof Error && 'syscall' in error ? cannotStart(request, error) : error
    } finally {
      if (pipe) closeSync(pipe.writer)
    }
    makeExpendable(child.pid)
    this.#tracker.adopt({ id, group: child.pid, signal: request.signal, session: request.session })
    const exited = new Promise<ProcessExit>(resolve => {
      child.once('exit', (code, signal) => {
        this.#tracker.forgetEmptyGroups()
        resolve({ code, signal })
      })
    })
    // A process may exit without reading its input. Its exit tells the caller so.
    child.stdin?.on('error', () => {})
    return {
      stdin: child.stdin ?? undefined,
      stdout: pipe?.reader ?? (child.stdout as Readable),
      stderr: child.stderr as Readable,
      exited,
      mark: `${this.#tracker.variable}=${id}`,
      kill: () => this.#tracker.end(new Set([id])),
    }
  }

  endOwnedBy(session: Session): Promise<void> {
    return this.#tracker.endOwnedBy(session)
  }

  async close(): Promise<void> {
    await this.#tracker.close()
    this.#pipes.close()
  }
}

function cannotStart({ argv, cwd }: ProcessRequest, cause: Error): DscodeError {
  const fail = (why: string, hint: string): DscodeError =>
    new DscodeError('PROCESS_NOT_STARTED', { message: `Cannot start ${argv[0]}: ${why}.`, hint, cause })
  // The system reports a missing folder and a missing program alike.
  if (!existsSync(cwd)) return fail(`the folder ${cwd} does not exist`, 'Restore it, or work in another.')
  if (codeOf(cause) === 'ENOENT') return fail('it was not found', 'Install it, or put it on PATH.')
  if (codeOf(cause) === 'E2BIG') return fail('its arguments and environment are too long', 'Shorten them.')
  return fail(messageOf(cause), 'Check that you may run it.')
}
