import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { bounded } from '../../lib/bounded-stream.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Environment } from '../processes/api.ts'
import { codexHome, TOKEN_VARIABLE } from './codex-home.ts'
import type { Dependencies } from './dependencies.ts'

const INHERITED = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|TZ|LANG|LC_\w+)$/
const KEPT_STDERR = 2000

/** Codex's whole environment. Throws if `--pass-env` names something that it cannot have. */
export async function codexEnvironment(deps: Dependencies): Promise<Environment> {
  const { processes, bridge, config } = deps
  const own = { CODEX_HOME: codexHome(deps), [TOKEN_VARIABLE]: await bridge.token() }
  const available = processes.environment()
  const passed = config.order['pass-env'] ?? []
  for (const name of passed) {
    const refuse = (why: string): DscodeError => new DscodeError('USAGE', { message: `--pass-env ${why}.` })
    if (name.includes('=')) throw refuse('takes the name of a variable, without a value')
    if (Object.hasOwn(own, name)) throw refuse(`cannot pass ${name}, which dscode sets itself`)
    if (!Object.hasOwn(process.env, name)) throw refuse(`cannot pass ${name}, which is not set`)
    if (!Object.hasOwn(available, name)) throw refuse(`cannot pass ${name}, which holds a provider's key`)
  }
  const kept = Object.entries(available).filter(([name]) => INHERITED.test(name) || passed.includes(name))
  const env = Object.fromEntries(kept)
  // A proxy must never stand between Codex and the bridge.
  const direct = [env.NO_PROXY ?? env.no_proxy, '127.0.0.1'].filter(Boolean).join(',')
  return { ...env, NO_PROXY: direct, no_proxy: direct, ...own }
}

interface Run {
  args: string[]
  cwd: string
  env: Environment
  input?: string
  signal: AbortSignal
  onLine(line: string): void
}

/** Runs Codex to its end. Returns what went wrong, if it did not exit with 0. */
export async function runCodex({ processes, config }: Dependencies, run: Run): Promise<string | undefined> {
  const { args, cwd, env, signal } = run
  const argv = [...config.command, ...args]
  const codex = await processes.start({ argv, cwd, env, signal, policy: 'host', stdin: 'pipe' }).catch(cause => {
    const hint = 'Install it with "npm install -g @openai/codex", or set sidecar.command.'
    const message = cause instanceof DscodeError ? cause.message.replace(` ${cause.hint}`, '') : messageOf(cause)
    throw new DscodeError('CODEX_MISSING', { message, hint, cause })
  })
  let stderr = ''
  codex.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-KEPT_STDERR)
  })
  codex.stdin?.on('error', () => {}).end(run.input)
  // What Codex leaves running would hold the pipe open.
  const ended = codex.exited.finally(() => codex.kill())
  const input = Readable.from(bounded(codex.stdout, { source: 'Codex', unit: 'line', megabytes: 32 }))
  input.on('error', () => void codex.kill())
  for await (const line of createInterface({ input, crlfDelay: Infinity })) run.onLine(line)
  const exit = await ended
  if (exit.code !== 0) return `Codex ended with ${exit.signal ?? `code ${exit.code}`}: ${oneLine(stderr, KEPT_STDERR)}`
  return undefined
}
