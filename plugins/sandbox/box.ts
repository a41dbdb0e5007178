import { mkdirSync, mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../lib/package-root.ts'
import { realPath } from '../../lib/real-path.ts'
import type { PathPolicy } from '../permissions/api.ts'
import type { Environment, ProcessRequest, RunningProcess } from '../processes/api.ts'
import type { Confinement, SandboxBackend } from './api.ts'
import { cacheVariables, withoutDeadEnds, writeGitConfig } from './environment.ts'
import { cacheFolder, type Place } from './folders.ts'
import { writeMirrors } from './mirrors.ts'
import { type Network, type ProxyRules, relayedNetwork, sharedNetwork } from './network.ts'
import { Supervisor } from './supervisor/client.ts'

export interface BoxOptions {
  backend: SandboxBackend
  place: Place
  policy: PathPolicy
  cwd: string
  /** The session's own folder, which outlives this sandbox. */
  folder: string
  ports: number[]
  proxy: ProxyRules
}

/** Fewer threads keep forking cheap. A flag for V8 itself would void Node's cache of its own code, and cost 20 ms. */
const NODE_FLAGS = ['--v8-pool-size=1']

/** One running sandbox. */
export class Box {
  readonly #supervisor: Supervisor
  readonly #network: Network
  readonly #env: Environment
  #closing: Promise<void> | undefined

  private constructor(supervisor: Supervisor, network: Network, env: Environment) {
    this.#supervisor = supervisor
    this.#network = network
    this.#env = env
  }

  static async start(options: BoxOptions): Promise<Box> {
    const { backend, place, cwd, ports, proxy } = options
    // New each time, so that the Host never writes where a command could have left a link.
    const exchange = mkdtempSync(join(options.folder, 'box-'))
    const network = await (backend.privateLoopback
      ? relayedNetwork(ports, proxy, exchange)
      : sharedNetwork(ports, proxy))
    let supervisor: Supervisor | undefined
    try {
      const [node, script] = [realPath(process.execPath), realPath(join(packageRoot, 'dist/entries/supervisor.cjs'))]
      const { env: mirrors, links } = writeMirrors(exchange)
      const confinement = {
        ...confinementOf(options, { programs: [node, script], exchange, ports: network.ports }),
        links,
      }
      const relayed = backend.privateLoopback ? network.ports.map(String) : []
      const wrapped = await backend.wrap({ argv: [node, ...NODE_FLAGS, script, exchange, ...relayed], confinement })
      const { PATH = '', LD_LIBRARY_PATH } = process.env
      const env = { PATH, ...(LD_LIBRARY_PATH && { LD_LIBRARY_PATH }), ...wrapped.env }
      supervisor = new Supervisor({ argv: wrapped.argv, env })
      await Promise.all([supervisor.ready, network.open(), writeGitConfig({ place, cwd, folder: exchange })])
      const git = { GIT_CONFIG_GLOBAL: join(exchange, 'gitconfig') }
      return new Box(supervisor, network, {
        ...cacheVariables(confinement.cache),
        ...git,
        ...mirrors,
        ...network.env,
        ...wrapped.env,
      })
    } catch (error) {
      await Promise.all([supervisor?.close(), network.close()])
      throw error
    }
  }

  get isAlive(): boolean {
    return this.#supervisor.isAlive
  }

  /** Whether a process that a command started may be running. */
  get isBusy(): boolean {
    return !this.#supervisor.isIdle
  }

  run(request: ProcessRequest & { env: Environment }): Promise<RunningProcess> {
    const { argv, cwd, stdin, reopenableStdout, waitsForStdin, input, signal } = request
    const env = { ...withoutDeadEnds(request.env), ...this.#env }
    return this.#supervisor.start({ argv, cwd, env, stdin, reopenableStdout, waitsForStdin }, { input, signal })
  }

  close(): Promise<void> {
    this.#closing ??= Promise.all([this.#supervisor.close(), this.#network.close()]).then(() => {})
    return this.#closing
  }
}

function confinementOf(
  { policy, place, folder }: BoxOptions,
  { programs, exchange, ports }: { programs: string[]; exchange: string; ports: number[] },
): Confinement {
  const temporary = join(folder, 'tmp')
  // A read-only session must leave nothing for a later one to run.
  const cache = policy.writable.length > 0 ? cacheFolder(place) : join(folder, 'cache')
  for (const path of [temporary, cache]) mkdirSync(path, { recursive: true, mode: 0o700 })
  return {
    ...policy,
    readable: [...policy.readable, ...programs],
    writable: [...policy.writable, cache, exchange],
    temporary,
    cache,
    ports,
  }
}
