import type { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Hook } from './definition.ts'
import type { Dependencies } from './dependencies.ts'

const MAX_OUTPUT_BYTES = 1_000_000
/** A process that a hook leaves behind may hold its output open for ever. */
const DRAIN_MS = 1000
/** Puts a real pipe on stdin, since many scripts open `/dev/stdin`, which fails on a socket. */
const THROUGH_PIPE = ['bash', '-c', 'cat 2>/dev/null | "$@"', 'hook']

export interface Output {
  code: number
  stdout: string
  stderr: string
}

interface Request {
  hook: Hook
  input: object
  sandboxed: boolean
  session: Session
  signal: AbortSignal | undefined
}

/** Throws if the command cannot start, is killed, takes too long or prints too much. */
export async function runCommand({ processes, host }: Dependencies, request: Request): Promise<Output> {
  const { hook, input, sandboxed, session, signal } = request
  const project = host.workspace
  const expand = (word: string): string => word.replace(/\$\{(CLAUDE|DSCODE)_PROJECT_DIR\}/g, () => project)
  const argv = hook.args ? [hook.command, ...hook.args].map(expand) : ['bash', '-c', hook.command]
  const running = await processes.start({
    argv: [...THROUGH_PIPE, ...argv],
    label: hook.command,
    cwd: session.cwd,
    env: { ...processes.environment(session), CLAUDE_PROJECT_DIR: project, DSCODE_PROJECT_DIR: project },
    policy: sandboxed ? 'sandbox' : 'host',
    stdin: 'pipe',
    reopenableStdout: true,
    session,
    signal,
  })
  const [stdout, stderr] = [collect(running.stdout), collect(running.stderr)]
  running.stdin?.end(`${JSON.stringify(input)}\n`)
  const exit = await within(hook.seconds * 1000, running.exited)
  if (exit === TIMED_OUT) {
    await running.kill()
    throw new Error(`it timed out after ${hook.seconds} s`)
  }
  if (exit.code === null) throw new Error(`it was ended by ${exit.signal}`)
  await within(DRAIN_MS, Promise.allSettled([finished(running.stdout), finished(running.stderr)]))
  if (exit.code === 0 && stdout.bytes > MAX_OUTPUT_BYTES) throw new Error('it printed more than 1 MB')
  return { code: exit.code, stdout: decoded(stdout.chunks), stderr: decoded(stderr.chunks) }
}

function collect(stream: Readable): { chunks: Buffer[]; bytes: number } {
  const collected = { chunks: [] as Buffer[], bytes: 0 }
  stream.on('data', (chunk: Buffer) => {
    if (collected.bytes < MAX_OUTPUT_BYTES) collected.chunks.push(chunk)
    collected.bytes += chunk.length
  })
  return collected
}

function decoded(chunks: Buffer[]): string {
  return new TextDecoder().decode(Buffer.concat(chunks)).trim()
}
