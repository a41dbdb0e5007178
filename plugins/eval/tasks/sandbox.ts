// Runs the scripts of tasks. Each gets a Host with a throwaway home, so no session, trust or cache outlives it.
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { HostService } from '../../../host/api.ts'
import type { SandboxHost, StartSandboxHost } from '../../../kit/command-api.ts'
import { awaitCommand } from '../../../kit/command-output.ts'
import { endOf } from '../../../lib/cut.ts'
import { DscodeError } from '../../../lib/errors.ts'
import { removeTree } from '../../../lib/remove-tree.ts'
import type { RowConfigs } from '../../../rows/overlays.ts'
import type { RunningProcess } from '../../processes/api.ts'
import type {} from '../../sandbox/api.ts'

export interface SandboxOptions {
  /** The command's own. When it stops, so does every script. */
  host: HostService
  startSandboxHost: StartSandboxHost
  /** Config for `sandbox` and `permissions`, as flags give it: the hosts that tests may reach, for one. */
  rows?: RowConfigs
}

export interface ScriptRun {
  argv: string[]
  workspace: string
  /** What it may read beside the workspace and the toolchains. */
  readable: string[]
  seconds: number
}

export interface ScriptResult {
  /** Null if it was killed. */
  code: number | null
  timedOut: boolean
  /** The end of what it printed. */
  output: string
}

const KEPT_CHARACTERS = 4000

export class ScriptSandbox {
  readonly #options: SandboxOptions
  readonly #stopping = new AbortController()
  readonly #hosts = new Set<SandboxHost>()
  readonly #folders = new Set<string>()

  private constructor(options: SandboxOptions) {
    this.#options = options
    options.host.hooks.stopping.tapPromise('eval-scripts', async () => {
      this.#stopping.abort(new Error('dscode is stopping.'))
      await Promise.all([...this.#hosts].map(host => host.stop()))
      for (const folder of this.#folders) removeTree(folder)
    })
  }

  /** Throws if there is no sandbox here. */
  static async open(options: SandboxOptions): Promise<ScriptSandbox> {
    const sandbox = new ScriptSandbox(options)
    await sandbox.inFolder(folder => sandbox.#withHost(folder, async () => {}))
    return sandbox
  }

  get signal(): AbortSignal {
    return this.#stopping.signal
  }

  /** Lends `work` an empty temporary folder. */
  async inFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    this.signal.throwIfAborted()
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dscode-judge-')))
    this.#folders.add(folder)
    try {
      return await work(folder)
    } finally {
      removeTree(folder)
      this.#folders.delete(folder)
    }
  }

  run({ argv, workspace, readable, seconds }: ScriptRun): Promise<ScriptResult> {
    const cwd = realpathSync(workspace)
    return this.#withHost(cwd, async ({ service }) => {
      service('permissions').hooks.paths.tap('eval', paths => ({
        ...paths,
        readable: [...paths.readable, ...readable],
      }))
      const script = await service('processes').start({
        argv: ['bash', '--norc', '-c', 'exec "$@" 2>&1', 'bash', ...argv],
        cwd,
        policy: 'sandbox',
        reopenableStdout: true,
        // Only a session can have been granted a host.
        session: service('sessions').create({ workspace: cwd }),
        // One of its own, since its listener stays until the signal is dropped.
        signal: AbortSignal.any([this.signal]),
      })
      const result = await resultOf(script, seconds)
      this.signal.throwIfAborted()
      return result
    })
  }

  #withHost<T>(workspace: string, work: (host: SandboxHost) => Promise<T>): Promise<T> {
    const { startSandboxHost, rows = {} } = this.#options
    return this.inFolder(async folder => {
      const home = join(folder, 'home')
      mkdirSync(home, { mode: 0o700 })
      const host = await startSandboxHost({ home, workspace, rows })
      this.#hosts.add(host)
      try {
        if (!(await host.service('processes').isSandboxed())) throw await noSandbox(host)
        return await work(host)
      } finally {
        await host.stop()
        this.#hosts.delete(host)
      }
    })
  }
}

async function noSandbox({ service }: SandboxHost): Promise<DscodeError> {
  const { problem = '', remedy } = await service('sandbox').status()
  const message = `Tests run only in a sandbox, and there is none. ${problem}`.trim()
  return new DscodeError('NO_SANDBOX', { message, hint: remedy })
}

async function resultOf(script: RunningProcess, seconds: number): Promise<ScriptResult> {
  const { code, overCap, timedOut, printed } = await awaitCommand(script, { seconds, keptCharacters: KEPT_CHARACTERS })
  const ending = overCap ? `\nIt was ended, since ${overCap}.` : ''
  return { code, timedOut, output: endOf(printed + ending, KEPT_CHARACTERS).trim() }
}
