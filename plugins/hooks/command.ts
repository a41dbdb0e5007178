import { mkdirSync } from 'node:fs'
import type { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Hook } from './definition.ts'
import type { Dependencies } from './dependencies.ts'

const MAX_OUTPUT_BYTES = 1_000_000
/** A process that a hook leaves behind may hold its output open for ever. */
const DRAIN_MS = 1000
/** Goes ahead of a hook's stderr. A sandbox that fails exits with 1, which would pass for the hook's own answer. */
const STARTED = '\x06'
/** Puts a real pipe on stdin, since many scripts open `/dev/stdin`, which fails on a socket. */
const THROUGH_PIPE = ['bash', '-c', `printf '${STARTED}' >&2; cat 2>/dev/null | "$@"`, 'hook']

export interface Output {
  /** False if the command could not start, or a signal killed it. */
  hasRun: boolean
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
  const variables = variablesOf(hook, host.workspace)
  const expand = (word: string): string => word.replace(/\$\{([A-Z_]+)\}/g, (whole, name) => variables[name] ?? whole)
  if (hook.plugin) mkdirSync(hook.plugin.data, { recursive: true, mode: 0o700 })
  const argv = hook.args ? [hook.command, ...hook.args].map(expand) : ['bash', '-c', hook.command]
  const running = await processes.start({
    argv: [...THROUGH_PIPE, ...argv],
    label: hook.command,
    cwd: session.cwd,
    // Python's caches would count as a change to the plugin, and so switch it off.
    env: { ...processes.environment(session), ...variables, ...(hook.plugin && { PYTHONDONTWRITEBYTECODE: '1' }) },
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
  const errors = decoded(stderr.chunks)
  const hasRun = errors.includes(STARTED) && !isShellsOwn(exit.code)
  return { hasRun, code: exit.code, stdout: decoded(stdout.chunks), stderr: errors.replace(STARTED, '').trim() }
}

export function variablesOf({ plugin }: Hook, workspace: string): Record<string, string> {
  return {
    CLAUDE_PROJECT_DIR: workspace,
    DSCODE_PROJECT_DIR: workspace,
    ...(plugin && { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data }),
  }
}

/** A shell gives 126 or 127 for a program that it cannot run, and 128 plus the number of a signal that killed one. */
function isShellsOwn(code: number): boolean {
  return code === 126 || code === 127 || (code > 128 && code <= 128 + 64)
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
