import { mkdirSync, mkdtempSync } from 'node:fs'
import type { Socket } from 'node:net'
import { delimiter, join } from 'node:path'
import { isAgentFileName } from '../../lib/agent-files.ts'
import { entryAt, tryRealPath } from '../../lib/entries.ts'
import { followLinks, isInside, linkTarget, userHome } from '../../lib/real-path.ts'
import type { PathPolicy } from '../permissions/api.ts'
import type { Environment, ProcessRequest, RunningProcess } from '../processes/api.ts'
import { accessTo, isVisible } from './access.ts'
import type { Confinement, SandboxBackend } from './api.ts'
import { cacheFolder, entryCommand, findProgram, type Place } from './folders.ts'
import { otherWorktrees, ungatedIn, writeGitWrapper, writeGlobalConfig } from './git/setup.ts'
import { readUsersConfig, type UsersConfig } from './git/users-config.ts'
import { type Network, type ProxyRules, relayedNetwork, sharedNetwork } from './network.ts'
import type { Status } from './supervisor/channel.ts'
import { Supervisor } from './supervisor/client.ts'
import { type Survey, unreadableGlobs } from './survey.ts'
import type { Additions } from './toolchains/additions.ts'
import { loopbackRegistries } from './toolchains/mirrors.ts'
import { toolchainAdditions } from './toolchains/toolchains.ts'

export interface BoxOptions {
  backend: SandboxBackend
  place: Place
  survey: Survey
  /** The paths to make read-only. */
  protected: string[]
  cwd: string
  /** The session's own folder, which outlives this sandbox. */
  folder: string
  /** It gets the project's package cache. A read-only session must leave nothing there for a later one to run. */
  sharesCache: boolean
  ports: number[]
  proxy: ProxyRules
  onStatus(status: Status): void
  /** Work for the time that the supervisor takes to come up. */
  meanwhile(): void
}

/** Fewer threads keep forking cheap. A flag for V8 itself would void Node's cache of its own code, and cost 20 ms. */
const NODE_FLAGS = ['--v8-pool-size=1']
/** These name things that are not in the sandbox, and would only mislead. */
const DEAD_ENDS =
  /^(\w*_proxy|npm_config_cache|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|XDG_DATA_HOME|TMUX|TE?MP)$/i

interface Setup {
  confinement: Confinement
  env: Environment
  git: UsersConfig
  /** A folder to put first on PATH. */
  bin: string | undefined
}

/** One running sandbox. */
export class Box {
  readonly confinement: Confinement
  readonly git: UsersConfig
  readonly #supervisor: Supervisor
  readonly #network: Network
  readonly #env: Environment
  readonly #bin: string | undefined
  #closing: Promise<void> | undefined

  private constructor(supervisor: Supervisor, network: Network, { confinement, git, env, bin }: Setup) {
    this.confinement = confinement
    this.git = git
    this.#supervisor = supervisor
    this.#network = network
    this.#env = env
    this.#bin = bin
  }

  static async start(options: BoxOptions): Promise<Box> {
    const { backend, ports, proxy, onStatus } = options
    // New each time, so that the Host never writes where a command could have left a link.
    const own = mkdtempSync(join(options.folder, 'box-'))
    const [exchange, config] = [join(own, 'exchange'), join(own, 'config')]
    for (const folder of [exchange, config]) mkdirSync(folder)
    const network = await (backend.privateLoopback
      ? relayedNetwork(ports, proxy, { folder: exchange, registries: loopbackRegistries(options.cwd) })
      : sharedNetwork(ports, proxy))
    let supervisor: Supervisor | undefined
    try {
      const setup = await setUp(options, { exchange, config, ports: network.ports })
      const [node = '', script = ''] = entryCommand('supervisor')
      const argv = [node, ...NODE_FLAGS, script, exchange, ...network.relayed.map(String)]
      const wrapped = await backend.wrap({ argv, confinement: setup.confinement })
      const { PATH = '', LD_LIBRARY_PATH } = process.env
      const env = { PATH, ...(LD_LIBRARY_PATH && { LD_LIBRARY_PATH }), ...wrapped.env }
      supervisor = new Supervisor({ argv: wrapped.argv, env, onStatus })
      await Promise.all([supervisor.ready, network.open().then(options.meanwhile)])
      return new Box(supervisor, network, { ...setup, env: { ...setup.env, ...network.env, ...wrapped.env } })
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
    return !this.#supervisor.status.idle
  }

  /** Whether ending it would end a process that is known to run, such as a server. */
  get hasProcesses(): boolean {
    return !this.#supervisor.status.quiet
  }

  get listening(): number[] {
    return this.#supervisor.status.ports
  }

  run(request: ProcessRequest & { env: Environment }): Promise<RunningProcess> {
    const { argv, cwd, stdin, reopenableStdout, waitsForStdin, input, signal } = request
    const inherited = Object.entries(request.env).filter(([name]) => !DEAD_ENDS.test(name))
    const env = { ...Object.fromEntries(inherited), ...this.#env }
    if (this.#bin) env.PATH = [this.#bin, env.PATH].filter(Boolean).join(delimiter)
    return this.#supervisor.start({ argv, cwd, env, stdin, reopenableStdout, waitsForStdin }, { input, signal })
  }

  forward(socket: Socket, port: number): Promise<void> {
    return this.#supervisor.forward(socket, port)
  }

  close(): Promise<void> {
    this.#closing ??= Promise.all([this.#supervisor.close(), this.#network.close()]).then(() => {})
    return this.#closing
  }
}

async function setUp(
  options: BoxOptions,
  { exchange, config, ports }: { exchange: string; config: string; ports: number[] },
): Promise<Setup> {
  const { survey, place, folder, cwd } = options
  const { policy } = survey
  const [temporary, settings] = [join(folder, 'tmp'), join(folder, 'settings')]
  const cache = options.sharesCache ? cacheFolder(place) : join(folder, 'cache')
  for (const path of [settings, cache]) mkdirSync(path, { recursive: true, mode: 0o700 })
  const program = findProgram('git', place)
  const reading = readUsersConfig({
    git: program,
    cwd,
    isTrusted: policy.writable.length > 0,
    isVisible: path => isVisible(tryRealPath(path) ?? path, policy),
  })
  const isWritable = (path: string): boolean => accessTo(tryRealPath(path) ?? path, policy) === 'writable'
  const ofToolchains = toolchainAdditions({ folder: config, cache, settings, proxyPort: ports[0] ?? 0, isWritable })
  const git = await reading
  const ofGit = { env: writeGlobalConfig(git, config), readable: [...git.named, ...otherWorktrees(survey)] }
  const { env, links, readable, writable } = merged([ofGit, ...ofToolchains], survey)
  const programs = ['supervisor', 'git-gate', 'borrow'].flatMap(entryCommand)
  const confinement = {
    readable: [...policy.readable, ...programs, ...readable, config],
    writable: [...policy.writable, ...writable, cache, settings, exchange],
    hidden: [...policy.hidden, ...survey.hidden],
    hiddenGlobs: unreadableGlobs(policy),
    protected: options.protected,
    protectedNames: policy.protectedNames.filter(name => !isAgentFileName(name)),
    temporary,
    cache,
    links,
    ports,
  }
  const ungated = ungatedIn(survey)
  const bin = program && (ungated || git.hooks) ? writeGitWrapper(program, { folder: config, ungated }) : undefined
  return { confinement, env, git, bin }
}

/** What a tool would like to read opens nothing that is hidden, and never the home. */
function merged(all: Additions[], { policy, isReadDenied }: Survey): Required<Additions> {
  const named = all.flatMap(({ readable = [] }) => readable).map(path => [path, usersRealPath(path, policy)] as const)
  const shown = named.filter(
    ([, real]) =>
      entryAt(real) && !isInside(real, userHome()) && accessTo(real, policy) !== 'hidden' && !isReadDenied(real),
  )
  return {
    env: Object.assign({}, ...all.map(({ env }) => env)),
    links: Object.assign(
      Object.fromEntries(shown.filter(([path, real]) => path !== real)),
      ...all.map(({ links }) => links),
    ),
    writable: all.flatMap(({ writable = [] }) => writable),
    readable: shown.map(([, real]) => real),
  }
}

/** Follows no link that a command could have made. The root stands for a path that cannot be followed. */
function usersRealPath(path: string, policy: PathPolicy): string {
  try {
    return followLinks(path, step => (accessTo(step, policy) === 'writable' ? undefined : linkTarget(step)))
  } catch {
    return '/'
  }
}
