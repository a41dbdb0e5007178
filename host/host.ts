import { pathToFileURL } from 'node:url'
import { AsyncSeriesHook, SyncBailHook, SyncHook } from 'tapable'
import { DscodeError, messageOf } from '../lib/errors.ts'
import { isRecord } from '../lib/records.ts'
import { TIMED_OUT, within } from '../lib/time.ts'
import type { Exit, HostService, RowStatus, ServiceName, Services } from './api.ts'
import { entryThatSet, type Row } from './compose.ts'
import { failedTo, type Loaded, type LoadedPlugin, load, type ModuleLoader, rowError } from './load.ts'
import { inDependencyOrder, withoutDisplaced } from './order.ts'
import { Scope } from './scope.ts'

const START_SECONDS = 10
const STOP_STEP_MS = 2000
const STOP_TOTAL_MS = 5000

interface HostOptions {
  home: string
  workspace: string
  stdout: HostService['stdout']
  loadModule: ModuleLoader
}

export class Host implements HostService {
  readonly home: string
  workspace: string
  readonly stdout: HostService['stdout']
  readonly rows: RowStatus[] = []
  flags: string[] = []
  overlayFiles: string[] = []
  readonly moduleFiles = new Map<string, string>()
  /** The rows that tapped `ready`. */
  readonly rowsThatBegin: string[] = []
  readonly warnings: string[] = []
  readonly hooks: HostService['hooks'] = {
    ready: new AsyncSeriesHook([]),
    warning: new SyncHook(['text']),
    signal: new SyncBailHook(['name']),
    stopping: new AsyncSeriesHook(['exit']),
    stopped: new SyncHook(['exit']),
  }
  readonly exit: (exit: Exit) => void
  /** Settles at the first call of `exit`. */
  readonly exitRequested: Promise<Exit>

  readonly #loadModule: ModuleLoader
  readonly #services = new Map<string, unknown>()
  readonly #scopes: { id: string; scope: Scope }[] = []
  #stopping = false

  constructor({ home, workspace, stdout, loadModule }: HostOptions) {
    this.home = home
    this.workspace = workspace
    this.stdout = stdout
    this.#loadModule = loadModule
    let requestExit: (exit: Exit) => void = () => {}
    this.exitRequested = new Promise(resolve => {
      requestExit = resolve
    })
    this.exit = requestExit
  }

  warn(text: string): void {
    this.warnings.push(text)
    callEach(this.hooks.warning, text, () => {})
  }

  service<Name extends ServiceName>(name: Name): Services[Name] {
    if (this.#services.has(name)) return this.#services.get(name) as Services[Name]
    const message = `No row provides the "${name}" service.`
    throw new DscodeError('SERVICE_MISSING', { message, hint: 'Enable its row; --dump-config shows them all.' })
  }

  isRunning(id: string): boolean {
    return this.rows.some(row => row.id === id && row.state === 'running')
  }

  /** Starts the rows that are enabled and have not had their turn. It may be called again with more. */
  async start(rows: Row[]): Promise<void> {
    const plugins: Loaded[] = []
    for (const row of rows.filter(row => !row.disabled && !this.rows.some(({ id }) => id === row.id))) {
      const loaded = await this.#attempt(row, 'load', () => this.#load(row))
      if (loaded) plugins.push(loaded)
    }
    const ordered = inDependencyOrder(withoutDisplaced(plugins), ({ row }, error) => this.#goOnWithout(row, error))
    for (const loaded of ordered) await this.#setUp(loaded)
  }

  /** What a row's plugin asks for and provides. A row that cannot be loaded asks for nothing, and `start` reports it. */
  async inspect(row: Row): Promise<Pick<LoadedPlugin, 'needs' | 'uses' | 'provides'>> {
    const loaded = await within((row.startSeconds ?? START_SECONDS) * 1000, this.#load(row)).catch(() => undefined)
    return loaded && loaded !== TIMED_OUT ? loaded.plugin : {}
  }

  /** Stops in reverse order. Clean-up that throws or hangs is named in a warning, and the rest still runs. */
  async stop(exit: Exit): Promise<void> {
    this.#stopping = true
    const deadline = Date.now() + STOP_TOTAL_MS
    await this.#windUp('Work in progress', deadline, () => this.hooks.stopping.promise(exit))
    for (const { id, scope } of this.#scopes.splice(0).reverse()) await this.#dispose(id, scope, deadline)
    callEach(this.hooks.stopped, exit, error => this.warn(messageOf(this.blame(error))))
  }

  /** Names the third-party plugin in whose module an error that nobody caught was made, if there is one. */
  blame(error: unknown): unknown {
    if (!(error instanceof Error) || error instanceof DscodeError) return error
    const isInStack = (file: string): boolean =>
      [file, pathToFileURL(file).href].some(name => error.stack?.includes(name))
    const [id, file] = [...this.moduleFiles].find(([, file]) => isInStack(file)) ?? []
    if (!id) return error
    const message = `Plugin "${id}" (${file}) failed: ${error.message.replace(/\.$/, '')}.`
    return new DscodeError('PLUGIN_FAILED', { message, hint: 'Mend it, or disable it.', cause: error })
  }

  #load(row: Row): Promise<Loaded> {
    return load(row, module => this.#loadModule({ ...module, onFile: file => void this.moduleFiles.set(row.id, file) }))
  }

  async #setUp(loaded: Loaded): Promise<void> {
    const { row } = loaded
    const scope = new Scope()
    this.#scopes.push({ id: row.id, scope })
    const readyTaps = this.hooks.ready.taps.length
    const provided = await this.#attempt(row, 'start', () => this.#runSetup(loaded, scope))
    if (!provided) {
      scope.undo()
      return this.#dispose(row.id, scope, Date.now() + STOP_STEP_MS)
    }
    scope.keep()
    if (this.hooks.ready.taps.length > readyTaps) this.rowsThatBegin.push(row.id)
    for (const [name, service] of provided) this.#services.set(name, service)
    this.rows.push({ id: row.id, name: row.name, state: 'running' })
  }

  async #runSetup({ row, plugin, config }: Loaded, scope: Scope): Promise<[string, unknown][]> {
    const { needs = [], uses = [], provides = [] } = plugin
    const missing = needs.find(name => !this.#services.has(name))
    if (missing) {
      throw rowError(row, `needs the service "${missing}", which no running row provides. Enable a row that does.`)
    }
    const taken = provides.find(name => this.#services.has(name))
    if (taken) throw rowError(row, `provides "${taken}", as another row already does. Disable one of the two.`)
    const reserved = provides.find(name => row.entries[0]?.reservedServices?.includes(name))
    if (reserved) {
      throw rowError(row, `may not provide the built-in service "${reserved}". Only a row in your own config.yml may.`)
    }
    const context = {
      ...Object.fromEntries([...needs, ...uses].map(name => [name, scope.view(this.#services.get(name))])),
      host: scope.view(this),
      row: { id: row.id, folder: entryThatSet(row, ['config']).folder },
      onDispose: (dispose: () => unknown) => void scope.disposers.push(dispose),
    }
    try {
      const result = await plugin.setup(context, config)
      return provides.map(name => {
        if (isRecord(result) && result[name] !== undefined) return [name, result[name]]
        throw new Error(`its setup must return { ${name} }`)
      })
    } catch (cause) {
      scope.undo()
      // A built-in's own error, such as a database from a newer version, says all there is to say.
      throw cause instanceof DscodeError && !row.optional ? cause : failedTo(row, 'start', cause)
    }
  }

  /** Runs one stage of a row under its deadline. An optional row that fails gives a warning and undefined. */
  async #attempt<T>(row: Row, stage: string, work: () => Promise<T>): Promise<T | undefined> {
    if (this.#stopping) throw new Error('The Host stopped before it had started.')
    const seconds = row.startSeconds ?? START_SECONDS
    try {
      const result = await within(seconds * 1000, work())
      if (result !== TIMED_OUT) return result
      const fix = 'Look for a promise that never settles, or raise "startSeconds" on its row.'
      throw rowError(row, `did not ${stage} within ${seconds} s. ${fix}`)
    } catch (error) {
      if (!row.optional) throw error
      this.#goOnWithout(row, error)
      return undefined
    }
  }

  #goOnWithout({ id, name }: Row, error: unknown): void {
    this.rows.push({ id, name, state: 'failed', error: messageOf(error) })
    this.warn(`${messageOf(error)} It is optional, so dscode goes on without it.`)
  }

  async #dispose(id: string, scope: Scope, deadline: number): Promise<void> {
    for (const dispose of scope.disposers.splice(0).reverse()) await this.#windUp(`Plugin "${id}"`, deadline, dispose)
  }

  async #windUp(what: string, deadline: number, work: () => unknown): Promise<void> {
    try {
      const allowed = Math.max(0, Math.min(STOP_STEP_MS, deadline - Date.now()))
      if ((await within(allowed, Promise.resolve(work()))) === TIMED_OUT) this.warn(`${what} did not stop in time.`)
    } catch (error) {
      this.warn(`${what} failed while stopping: ${messageOf(error)}`)
    }
  }
}

/** Unlike `call`, goes on after a listener that throws, so that a front end still gets its last words. */
function callEach<Value>(hook: SyncHook<[Value]>, value: Value, onError: (error: unknown) => void): void {
  for (const { fn } of hook.taps) {
    try {
      fn(value)
    } catch (error) {
      onError(error)
    }
  }
}
